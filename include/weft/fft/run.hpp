// Runs one transform: it checks the arrays, copies those that the library cannot take, and scales the result.
#pragma once

#include "weft/fft/blocks.hpp"
#include "weft/fft/options.hpp"
#include "weft/kernels/fft.hpp"

namespace WEFT_NAMESPACE::detail {

template <class T>
concept AnyComplex = is_complex<T> || ForeignComplex<T>;

template <class T>
struct FftPart {
  using type = T;
};
template <AnyComplex T>
struct FftPart<T> {
  using type = typename T::value_type;
};

// The precision in which such elements are transformed, as in NumPy.
template <class T, class Part = typename FftPart<T>::type>
using FftPrecision =
    std::conditional_t<std::is_integral_v<Part>, double, std::conditional_t<ShortReal<Part>, float, Part>>;

template <class T>
concept FftElement = std::is_same_v<FftPrecision<T>, float> || std::is_same_v<FftPrecision<T>, double>;

template <class To, class T>
struct ScaleInto {
  T scale;

  template <class From>
  WEFT_FORCE_INLINE To operator()(const From& x) const {
    if constexpr (AnyComplex<From>) {
      return To(scale * x.real(), scale * x.imag());
    } else {
      return To(scale * static_cast<T>(x));
    }
  }
};

template <class To, class From, class T>
struct ScaleElement {
  To* to;
  const From* from;
  ScaleInto<To, T> scale;

  WEFT_FORCE_INLINE void operator()(Index i) const { to[i] = scale(from[i]); }
};

inline Shape fft_shape(const FftProblem& problem, bool output) {
  Shape shape;
  shape.rank = problem.rank;
  for (int r = 0; r < shape.rank; ++r)
    shape.extent[r] = output ? problem.out_extent(r) : problem.in_extent(r);
  return shape;
}

// A transform with its plans and buffers, which a graph keeps. The library reads Source elements and writes
// Target ones. An input that has to be copied is scaled on the way, and otherwise the output is.
template <class Space, int Rank, class In, class Source, class Target, class Out>
class PreparedFft {
  using T = Real<Target>;
  using Fft = typename Kernels<Space>::Fft;
  static constexpr bool is_c2c = std::is_same_v<Source, Target>;
  static constexpr bool converts =
      !std::is_same_v<typename FftPart<In>::type, T> || AnyComplex<In> != is_complex<Source>;

 public:
  PreparedFft(const Space& space, const FftCall& call, FftProblem problem, const In* in,
              const Shape& in_shape, Out* out, const Shape& out_shape)
      : name_(call.name),
        scale_(static_cast<T>(fft_scale(problem, call.options.norm))),
        in_(in),
        out_(out),
        in_shape_(in_shape),
        out_shape_(out_shape),
        source_shape_(in_shape),
        target_shape_(out_shape),
        source_(const_cast<In*>(in)),
        target_(out) {
    for (int r = 0; r < Rank; ++r) {
      source_shape_.extent[r] = problem.in_extent(r);
      in_shape_.extent[r] = min(in_shape.extent[r], source_shape_.extent[r]);
      pads_ = pads_ || in_shape_.extent[r] < source_shape_.extent[r];
    }
    if (const char* const why = pads_ ? extents_problem(source_shape_, sizeof(Source)) : nullptr)
      throw_error(Message() << name_ << ": the input is padded to " << source_shape_.extents() << ", and "
                            << why);
    problem.is_single = std::is_same_v<T, float>;
    const Array<int, max_rank> order = Fft::order_for(problem, in_shape_, out_shape);
    // Every library overwrites the input of a complex-to-real transform.
    copies_in_ = converts || pads_ || !is_complex<Target> || !Fft::takes(problem, order, in, in_shape_);
    copies_out_ = !Fft::takes(problem, order, out, out_shape) || needs_own_target();

    if (copies_out_) target_ = new_buffer(space, target_buffer_, target_shape_, order);
    if (is_c2c && (copies_in_ || source_ == target_)) {
      source_ = target_;
      source_shape_ = target_shape_;
    } else if (copies_in_) {
      source_ = new_buffer(space, source_buffer_, source_shape_, order);
    }
    std::copy_n(source_shape_.stride, Rank, problem.in_stride.begin());
    std::copy_n(target_shape_.stride, Rank, problem.out_stride.begin());
    fft_ = Fft(space, problem, order, source_, target_, measures_plan(problem, call));
  }

  void run(const Space& space) const {
    const ProfiledLaunch profiled(space, name_);
    if (pads_) zero_bytes(space, source_, static_cast<std::size_t>(source_shape_.size()) * sizeof(Source));
    if (copies_in_) copy(space, static_cast<Source*>(source_), source_shape_, in_, in_shape_, scale_);
    fft_.run(space);
    const T scale = copies_in_ ? 1 : scale_;
    if (copies_out_) {
      copy(space, out_, out_shape_, static_cast<const Target*>(target_), target_shape_, scale);
    } else if (scale != 1) {
      copy(space, out_, out_shape_, static_cast<const Out*>(out_), out_shape_, scale);
    }
  }

 private:
  template <class Value>
  using Buffer = View<Value*, typename Space::memory_space>;

  // A complex transform works in its output if it has to copy its input, or if the two are the same view.
  bool needs_own_target() const {
    const Footprint in{in_, sizeof(In), in_shape_};
    const Footprint out{out_, sizeof(Out), out_shape_};
    if (!copies_in_) return overlap(in, out) && !(is_c2c && same_elements(in, out));
    return is_c2c &&
           (!std::is_same_v<Out, Target> || overlap(in, out) || (pads_ && !out_shape_.is_contiguous()));
  }

  // Gives `shape` the buffer's strides.
  template <class Value>
  void* new_buffer(const Space& space, Buffer<Value>& buffer, Shape& shape,
                   const Array<int, max_rank>& order) const {
    Index step = 1;
    for (int k = 0; k < Rank; ++k)
      shape.stride[order[k]] = std::exchange(step, step * shape.extent[order[k]]);
    buffer = Buffer<Value>(view_alloc(name_, WithoutInitializing, space), step);
    return buffer.data();
  }

  // Fills the corner of `to` that has the extents of `from`.
  template <class To, class From>
  static void copy(const Space& space, To* to, const Shape& to_shape, const From* from, const Shape& shape,
                   T scale) {
    if (shape.size() == 0) return;
    if (shape.is_contiguous() && std::equal(shape.stride, shape.stride + Rank, to_shape.stride)) {
      return launch_range(space, "weft::fft", Range{0, shape.size(), Fft::most_serial_points},
                          ScaleElement<To, From, T>{to, from, {scale}});
    }
    qualified_only::assign(
        space, block_view<Rank, Space>(to, shape, to_shape),
        qualified_only::map(ScaleInto<To, T>{scale}, block_view<Rank, Space>(from, shape, shape)));
  }

  const char* name_;
  T scale_;
  const In* in_;
  Out* out_;
  Shape in_shape_;  // of the part that is read
  Shape out_shape_;
  Shape source_shape_;
  Shape target_shape_;
  void* source_;
  void* target_;
  bool pads_ = false;
  bool copies_in_ = false;
  bool copies_out_ = false;
  Buffer<Source> source_buffer_;
  Buffer<Target> target_buffer_;
  Fft fft_;
};

inline void check_fft_arrays(const char* name, const FftProblem& problem, const Named& in, const Named& out) {
  for (int r = 0; r < problem.rank; ++r) {
    if (out.place.shape.extent[r] == problem.out_extent(r)) continue;
    throw_error(Message() << name << ": " << in << " of " << in.place.shape.extents() << " gives a result of "
                          << fft_shape(problem, true).extents() << ", but " << out << " is "
                          << out.place.shape.extents());
  }
  check_readable(name, in);
  check_writable(name, out);
}

template <FftKind Kind, class Space, class In, class Out>
void run_fft(const Space& space, const FftCall& call, const In& in, const Out& out) {
  using T = FftPrecision<typename Out::value_type>;
  using Prepared = PreparedFft<Space, In::rank.value, typename In::non_const_value_type,
                               std::conditional_t<Kind == FftKind::real_to_complex, T, complex<T>>,
                               std::conditional_t<Kind == FftKind::complex_to_real, T, complex<T>>,
                               typename Out::value_type>;
  const Named input = named("input", in);
  const Named output = named("output", out);
  const FftProblem problem = fft_problem(call, Kind, input, &output.place.shape);
  check_fft_arrays(call.name, problem, input, output);
  if (out.size() == 0) return;
  const Prepared prepared(space, call, problem, in.data(), input.place.shape, out.data(), output.place.shape);
  if (!is_recording()) return prepared.run(space);
  record_call(space, call.name, [space, prepared, kept = std::pair(in, out)](std::string_view /*label*/) {
    prepared.run(space);
  });
}

template <FftKind Kind, class A>
constexpr bool check_fft_input() {
  constexpr bool is_number = FftElement<ElementOf<A>>;
  constexpr bool suits_kind = Kind != FftKind::real_to_complex || !AnyComplex<ElementOf<A>>;
  static_assert(rank_of<A> > 0, "weft: a Fourier transform needs an array with at least one dimension");
  static_assert(is_number,
                "weft: a Fourier transform takes integers, float, double, or complex numbers of those two");
  static_assert(suits_kind,
                "weft: rfft takes a real array, and the output comes after it; for complex input write fft");
  return rank_of<A> > 0 && is_number && suits_kind;
}

template <FftKind Kind, class Space, class A, class Out>
void fft_into(const Space& space, const FftCall& call, const A& array, const Out& out) {
  if constexpr (check_fft_input<Kind, A>()) {
    using Part = typename FftPart<typename Out::value_type>::type;
    constexpr bool same_rank = rank_of<A> == rank_of<Out>;
    constexpr bool suits_kind = AnyComplex<typename Out::value_type> == (Kind != FftKind::complex_to_real);
    constexpr bool same_precision = std::is_same_v<Part, FftPrecision<ElementOf<A>>> ||
                                    (std::is_integral_v<ElementOf<A>> && std::is_same_v<Part, float>);
    static_assert(same_rank, "weft: a Fourier transform's output must have the rank of its input");
    static_assert(suits_kind,
                  "weft: the output comes after the input; it is real for irfft, and complex for the others");
    static_assert(
        same_precision,
        "weft: a Fourier transform's input and output must both be float or both be double, real or complex");
    static_assert(can_access<Space, Out>, "weft: this execution space cannot touch the view's memory");
    if constexpr (same_rank && suits_kind && same_precision)
      with_values(space, array, [&](const auto& in) { run_fft<Kind>(space, call, in, out); });
  }
}

template <FftKind Kind, class Space, class A>
auto new_fft(const Space& space, const FftCall& call, const A& array) {
  if constexpr (check_fft_input<Kind, A>()) {
    using T = FftPrecision<ElementOf<A>>;
    using Result = std::conditional_t<Kind == FftKind::complex_to_real, T, complex<T>>;
    return with_values(space, array, [&](const auto& in) {
      const Shape shape = fft_shape(fft_problem(call, Kind, named("input", in), nullptr), true);
      const auto out = new_result_of<Result, rank_of<A>, NodeOf<A>>(space, call.name, shape);
      run_fft<Kind>(space, {call.name, call.options, true}, in, out);
      return out;
    });
  }
}

}  // namespace WEFT_NAMESPACE::detail
