# A script that passes if SOURCE fails to compile with the message in its first line, `// error: <regex>`.
cmake_minimum_required(VERSION 3.25)

file(READ "${SOURCE}" text)
if(NOT text MATCHES "^// error: ([^\n]+)")
  message(FATAL_ERROR "${SOURCE} must start with the line `// error: <regex>`.")
endif()
set(expected "${CMAKE_MATCH_1}")

# Only the compiler's own words count: no quoted source lines, and not the name of the file.
set(no_quotes -fno-diagnostics-show-caret)
if(COMPILER_ID MATCHES "Clang")
  set(no_quotes -fno-caret-diagnostics)
endif()
set(ENV{LC_ALL} C)
execute_process(COMMAND "${COMPILER}" ${FLAGS} ${no_quotes} -fsyntax-only "${SOURCE}"
                RESULT_VARIABLE status ERROR_VARIABLE output)
string(REPLACE "${SOURCE}" "" messages "${output}")

if(status EQUAL 0)
  message(FATAL_ERROR "${SOURCE} compiled, but should have failed with: ${expected}")
elseif(NOT messages MATCHES "${expected}")
  message(NOTICE "${output}")
  message(FATAL_ERROR "${SOURCE} failed to compile, but not with: ${expected}")
endif()
