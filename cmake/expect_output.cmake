# A script that passes if PROGRAM succeeds, and the MD5 digest of its output is DIGEST.
cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND "${PROGRAM}" OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
string(MD5 found "${output}")
if(NOT found STREQUAL DIGEST)
  message(NOTICE "${output}")
  message(FATAL_ERROR "That output has the digest ${found}, and should have ${DIGEST}.")
endif()
