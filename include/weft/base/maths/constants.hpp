// The polynomials and tables of the maths functions. cmake/maths_constants.py writes this file.
#pragma once

#include "weft/base/maths/pack.hpp"

namespace WEFT_NAMESPACE::detail::maths {

// A series is a minimax polynomial, from its constant term up.
template <class T>
struct Constants;

// NOLINTBEGIN(modernize-use-std-numbers)
template <>
struct Constants<float> {
  static constexpr float ln2_high = 0x1.62e4p-1F;
  static constexpr float ln2_low = 0x1.7f7d1cp-20F;
  static constexpr float pi_high = 0x1.921fb6p+1F;
  static constexpr float pi_middle = -0x1.778p-24F;
  static constexpr float pi_low = 0x1.68c234p-38F;
  static constexpr float short_reduction_limit = 0x1.8p+13F;
  static constexpr float erf_limit = 0x1p+2F;

  // On [-0.347, 0.347]. It adds a relative error of 2^-28.0.
  WEFT_FORCE_INLINE static Array<float, 5> exp_series() {
    return {0x1.fffffcp-2F, 0x1.555492p-3F, 0x1.5558f2p-5F, 0x1.123a02p-7F, 0x1.6a2448p-10F};
  }

  // On [-0.0342, 0.0312]. It adds a relative error of 2^-30.6.
  WEFT_FORCE_INLINE static Array<float, 4> log_series() {
    return {-0x1.fffffcp-2F, 0x1.55551cp-2F, -0x1.003868p-2F, 0x1.9c650ep-3F};
  }

  // On [-0.0342, 0.0312]. It adds a relative error of 2^-35.6.
  WEFT_FORCE_INLINE static Array<float, 4> pow_series() {
    return {0x1.555552p-2F, -0x1.ffff88p-3F, 0x1.9a045cp-3F, -0x1.57ebb8p-3F};
  }

  WEFT_FORCE_INLINE static const Entry<float>* inverses() {
    alignas(64) static constexpr Entry<float> table[] = {
        0x1.6p+0F,  0x1.58p+0F, 0x1.48p+0F, 0x1.38p+0F, 0x1.3p+0F, 0x1.28p+0F, 0x1.18p+0F, 0x1.1p+0F,
        0x1.08p+0F, 0x1p+0F,    0x1.ep-1F,  0x1.c8p-1F, 0x1.bp-1F, 0x1.98p-1F, 0x1.88p-1F, 0x1.7p-1F};
    return table;
  }

  WEFT_FORCE_INLINE static const Entry<float>* logs_high() {
    alignas(64) static constexpr Entry<float> table[] = {
        -0x1.4618p-2F, -0x1.2e9p-2F, -0x1.fb9p-3F, -0x1.9528p-3F, -0x1.5ffp-3F, -0x1.2958p-3F,
        -0x1.6f1p-4F,  -0x1.f0ap-5F, -0x1.f84p-6F, 0x0p+0F,       0x1.086p-4F,  0x1.da7p-4F,
        0x1.5bf8p-3F,  0x1.d1p-3F,   0x1.1178p-2F, 0x1.522cp-2F};
    return table;
  }

  WEFT_FORCE_INLINE static const Entry<float>* logs_low() {
    alignas(64) static constexpr Entry<float> table[] = {
        -0x1.78438cp-19F, 0x1.d451eep-18F, -0x1.86d5e4p-19F, 0x1.2b185ep-18F,
        -0x1.83853cp-18F, 0x1.683fp-18F,   0x1.6ba8d4p-19F,  -0x1.86008cp-20F,
        0x1.64f188p-18F,  0x0p+0F,         -0x1.9d2988p-18F, 0x1.3b1c22p-19F,
        -0x1.fca55ep-18F, 0x1.bf932ap-18F, 0x1.d044fcp-19F,  -0x1.1f8c76p-18F};
    return table;
  }

  // On [0, 2.48]. It adds a relative error of 2^-32.7.
  WEFT_FORCE_INLINE static Array<float, 5> sin_series() {
    return {-0x1.555556p-5F, 0x1.111118p-7F, -0x1.a01af6p-13F, 0x1.71c56ap-19F, -0x1.a0b8d2p-26F};
  }

  // On [0, 1]. It adds a relative error of 2^-29.4.
  WEFT_FORCE_INLINE static Array<float, 7> erf_series() {
    return {0x1.06eba8p-3F, -0x1.81273ep-2F,  0x1.ce2ce6p-4F, -0x1.b7f71ap-6F,
            0x1.53f224p-8F, -0x1.a3515ep-11F, 0x1.4771fcp-14F};
  }

  // On [0, 3]. It adds a relative error of 2^-26.7.
  WEFT_FORCE_INLINE static Array<float, 8> erfc_series() {
    return {-0x1.d97fcp+0F, -0x1.51c99ep+1F,  -0x1.afaf04p-1F,  -0x1.531a7cp-5F,
            0x1.379b3cp-7F, -0x1.41a7dcp-10F, -0x1.d3d106p-13F, 0x1.9e4938p-14F};
  }
};

template <>
struct Constants<double> {
  static constexpr double ln2_high = 0x1.62e42fefa38p-1;
  static constexpr double ln2_low = 0x1.ef35793c7673p-45;
  static constexpr double pi_high = 0x1.921fb54442d18p+1;
  static constexpr double pi_middle = 0x1.1a62633p-53;
  static constexpr double pi_low = 0x1.45c06e0e68948p-85;
  static constexpr double short_reduction_limit = 0x1.8p+24;
  static constexpr double erf_limit = 0x1.8p+2;

  // On [-0.347, 0.347]. It adds a relative error of 2^-56.4.
  WEFT_FORCE_INLINE static Array<double, 10> exp_series() {
    return {0x1.000000000000ap-1,  0x1.55555555554fap-3,  0x1.5555555550854p-5,  0x1.1111111127a56p-7,
            0x1.6c16c18433773p-10, 0x1.a01a012afcfe1p-13, 0x1.a01999f1bc7f5p-16, 0x1.71df239f62707p-19,
            0x1.28ad8c682fc02p-22, 0x1.ad827fcad20ep-26};
  }

  // On [-0.0342, 0.0312]. It adds a relative error of 2^-59.6.
  WEFT_FORCE_INLINE static Array<double, 9> log_series() {
    return {-0x1p-1,
            0x1.55555555554ccp-2,
            -0x1.fffffffffbd94p-3,
            0x1.9999999c00216p-3,
            -0x1.5555559ab4b4p-3,
            0x1.24922e35ae0cbp-3,
            -0x1.fffcc38fe3c98p-4,
            0x1.c80cc75a7c8adp-4,
            -0x1.a031a34162873p-4};
  }

  // On [-0.0342, 0.0312]. It adds a relative error of 2^-65.1.
  WEFT_FORCE_INLINE static Array<double, 10> pow_series() {
    return {0x1.5555555555555p-2, -0x1.0000000000002p-2, 0x1.99999999995bbp-3, -0x1.555555554bb1ap-3,
            0x1.24924928f0662p-3, -0x1.0000006aedb65p-3, 0x1.c71c2dbba4a56p-4, -0x1.9995c8a9494fep-4,
            0x1.754d1a0c0232fp-4, -0x1.5bc360a8f494ep-4};
  }

  WEFT_FORCE_INLINE static const Entry<double>* inverses() {
    alignas(64) static constexpr Entry<double> table[] = {
        0x1.6p+0,  0x1.58p+0, 0x1.48p+0, 0x1.38p+0, 0x1.3p+0, 0x1.28p+0, 0x1.18p+0, 0x1.1p+0,
        0x1.08p+0, 0x1p+0,    0x1.ep-1,  0x1.c8p-1, 0x1.bp-1, 0x1.98p-1, 0x1.88p-1, 0x1.7p-1};
    return table;
  }

  WEFT_FORCE_INLINE static const Entry<double>* logs_high() {
    alignas(64) static constexpr Entry<double> table[] = {
        -0x1.4618bc21c6p-2, -0x1.2e8e2bae12p-2, -0x1.fb9186d5e4p-3, -0x1.9525a9cf46p-3, -0x1.5ff3070a7ap-3,
        -0x1.29552f82p-3,   -0x1.6f0d28ae58p-4, -0x1.f0a30c0118p-5, -0x1.f829b0e78p-6,  0x0p+0,
        0x1.08598b59e4p-4,  0x1.da72763844p-4,  0x1.5bf406b544p-3,  0x1.d1037f2656p-3,  0x1.1178e8227ep-2,
        0x1.522ae0738ap-2};
    return table;
  }

  WEFT_FORCE_INLINE static const Entry<double>* logs_low() {
    alignas(64) static constexpr Entry<double> table[] = {0x1.3d82f484c84ccp-46,  0x1.67b1e99b72bd8p-45,
                                                          0x1.d572aab993c87p-47,  0x1.297137d9f158fp-44,
                                                          0x1.8586f183bebf2p-44,  0x1.5b967f4471dfcp-44,
                                                          0x1.4b4641b664613p-44,  0x1.d599e83368e91p-45,
                                                          -0x1.980267c7e09e4p-45, 0x0p+0,
                                                          -0x1.7e5dd7009902cp-46, 0x1.a89401fa71733p-46,
                                                          -0x1.27023eb68981cp-46, -0x1.84a7e75b6f6e4p-47,
                                                          0x1.1ef78ce2d07f2p-44,  0x1.ebe708164c759p-45};
    return table;
  }

  // On [0, 2.48]. It adds a relative error of 2^-61.5.
  WEFT_FORCE_INLINE static Array<double, 8> sin_series() {
    return {-0x1.5555555555554p-5,  0x1.11111111110c8p-7,  -0x1.a01a01a014d63p-13, 0x1.71de3a52a0064p-19,
            -0x1.ae6454d40071cp-26, 0x1.6123cce19cc26p-33, -0x1.ae4378a53e6e3p-41, 0x1.883138e8981dfp-49};
  }

  // On [0, 1]. It adds a relative error of 2^-56.0.
  WEFT_FORCE_INLINE static Array<double, 12> erf_series() {
    return {0x1.06eba8214db68p-3,  -0x1.812746b0379a8p-2,  0x1.ce2f21a040632p-4,  -0x1.b82ce311f3cb1p-6,
            0x1.565bccfa43dc9p-8,  -0x1.c02db09d56dacp-11, 0x1.f9a2c70ec194fp-14, -0x1.f4cb309953293p-17,
            0x1.b9898b1e3c81ap-20, -0x1.5c4691dc72b28p-23, 0x1.d8e3363216bfbp-27, -0x1.b11f97bc7ea57p-31};
  }

  // On [0, 5]. It adds a relative error of 2^-55.6.
  WEFT_FORCE_INLINE static Array<double, 18> erfc_series() {
    return {-0x1.d97fbf27aa2a1p+0,  -0x1.51c9b0006c20fp+1,  -0x1.afabc11a2c436p-1,  -0x1.5477f09795001p-5,
            0x1.48c9d316fa83ap-7,   -0x1.033f4eb5d5ec7p-9,  0x1.f1ad321ff9fe4p-13,  0x1.b97605c78b57p-16,
            -0x1.c8e513e9c680ep-16, 0x1.462c8f9e0d7afp-17,  -0x1.25199eb7308dep-19, 0x1.06809be91c9a9p-22,
            0x1.34d25169d7e2fp-25,  -0x1.a6899e52455c7p-26, 0x1.a179ec05159a2p-28,  -0x1.dedbdb8e7665p-31,
            0x1.36e8a550f03a8p-34,  -0x1.6041cbdd507aep-39};
  }
};

// Row j + 1 is 2^(32 j) / π modulo 2, in four parts of 52 bits.
WEFT_FORCE_INLINE const Entry<double>* inverse_pi() {
  alignas(64) static constexpr Entry<double> table[] = {
      0x1.45f3p-34,          0x1.b727220a94fep-56,   0x1.3abe8fa9a6eep-108,   0x1.b6c52b327888p-162,
      0x1.45f306dc9c884p-2,  -0x1.5ac07b1505c14p-54, -0x1.96447e493ad4cp-106, -0x1.b0ef1bef806b8p-159,
      -0x1.b1bbead603d8ap-1, -0x1.05c1596447e48p-54, -0x1.3ad4cd8778df8p-106, 0x1.fe5163abdebcp-161,
      0x1.fc2757d1f534ep-1,  -0x1.1f924eb53362p-56,  0x1.0e4107f9458e8p-107,  0x1.7bd778ac36e48p-158,
      0x1.f534ddc0db62ap-1,  -0x1.4cd8778df7c04p-54, 0x1.458eaf7aef158p-107,  0x1.b7246e3a424ep-161,
      0x1.b6c52b3278874p-2,  -0x1.f7c035d38a844p-54, 0x1.778ac36e48dc8p-106,  -0x1.6f6c8b47fe6d8p-159,
      0x1.3c439041fe516p-1,  0x1.d5ef5de2b0dcp-56,   -0x1.b7238b7b645a4p-106, 0x1.924bba82748p-167,
      0x1.fe5163abdebbcp-1,  0x1.586dc91b8e908p-55,  0x1.374b801924bb8p-107,  0x1.413a32439fc3cp-158,
      -0x1.0a21d4f246ddp-4,  0x1.c74849ba5c00cp-54,  0x1.24bba82746488p-107,  -0x1.80f10a71a76bp-160,
      0x1.b7246e3a424dep-1,  -0x1.a3ff36da22becp-54, -0x1.736f180f10a7p-108,  -0x1.a76b2c608bbfp-160,
      -0x1.bdb22d1ff9b6ep-1, 0x1.dd413a32439fcp-54,  0x1.deb1cb129a74p-109,   -0x1.177dca0ad144p-161,
      0x1.924bba827468p-7,   -0x1.bc603c429c69cp-54, -0x1.acb1822efb94p-106,  -0x1.5a28976f62cc8p-158,
      -0x1.f62e6de301e22p-1, 0x1.63962534e7ddp-54,   0x1.046bea5d7689p-106,   0x1.3a671c09ad18p-159,
      0x1.fc3bd63962534p-2,  0x1.cfba208d7d4b8p-55,  0x1.768909d338e04p-106,  0x1.ad17df904e648p-159,
      0x1.62534e7dd1048p-2,  -0x1.415a28976f62cp-54, -0x1.8e3f652e8207p-107,  0x1.3991d6398354p-161,
      -0x1.177dca0ad144cp-1, 0x1.213a671c09adp-55,   0x1.7df904e64759p-107,   -0x1.9f2b3182d8dfp-159,
      0x1.2ebb4484e99c8p-1,  -0x1.fb29741037d8cp-54, -0x1.b8a719f2b318p-107,  -0x1.6c6f740e8840cp-158,
      0x1.d338e04d68bfp-2,   -0x1.bec66e29c67cp-57,  -0x1.598c16c6f741p-106,  0x1.77bf250763ffp-158,
      -0x1.4ba081bec66e2p-1, -0x1.38cf9598c16c8p-54, 0x1.08bf177bf2508p-106,  -0x1.3801da00087e8p-159,
      0x1.3991d63983534p-1,  -0x1.82d8dee81d108p-55, -0x1.b5f13801dap-111,    -0x1.0fd33f80868p-164,
      0x1.835339f49c846p-1,  -0x1.d1081b5f138p-59,   -0x1.da00087e9ap-111,    0x1.fde5e2316b414p-158,
      0x1.3908bf177bf24p-2,  0x1.0763ff12fffbcp-54,  0x1.6603fbcbc46p-111,    0x1.6b414da3eda6cp-158,
      -0x1.081b5f13801d8p-3, -0x1.00043f4cfe02p-54,  -0x1.a1dce94beb25cp-106, -0x1.25930261b068p-162,
      -0x1.c00ed00043f4cp-2, -0x1.fc04343b9d298p-55, 0x1.4da3eda6cfd8p-110,   0x1.e4f96136e9e8cp-158,
      -0x1.0fd33f808687p-4,  -0x1.ce94beb25c124p-54, -0x1.930261b069ec8p-106, -0x1.161738132c34p-158,
      -0x1.0d0ee74a5f5ap-5,  0x1.a3eda6cfd9e5p-54,   -0x1.a7b24585ce05p-108,  0x1.a797fa8b5d4ap-159,
      -0x1.4beb25c12593p-2,  -0x1.30d834f648bp-57,   -0x1.738132c3402bcp-106, 0x1.aea4f758fd7ccp-158,
      -0x1.25930261b06ap-2,  0x1.36e9e8c7ecd3cp-54,  0x1.7fa8b5d49eebp-107,   0x1.faf97c5ecf42p-159,
      -0x1.b069ec9161738p-2, -0x1.32c3402ba514p-58,  -0x1.b08a7028341dp-106,  -0x1.30be31821d6b8p-159,
      -0x1.61738132c3404p-2, 0x1.45aea4f758fd8p-54,  -0x1.a0e84c2f8c6p-109,   -0x1.0eb5ada2b2808p-158,
      -0x1.61a015d28ad84p-1, -0x1.4e050683a1308p-55, -0x1.f18c10eb5ada4p-106, 0x1.4d7f6bf623f1cp-158,
      0x1.7527bac7ebe6p-1,   -0x1.d0985f18c10ecp-54, 0x1.4a4ba9afed7fp-107,   -0x1.dc0e545ef53f8p-158};
  return table;
}

// NOLINTEND(modernize-use-std-numbers)

}  // namespace WEFT_NAMESPACE::detail::maths
