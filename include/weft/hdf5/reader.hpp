// Opens an HDF5 file, finds its datasets and attributes by name, and reads them.
#pragma once

#include <cmath>
#include <limits>

#include "weft/hdf5/source.hpp"
#include "weft/io/file.hpp"

namespace WEFT_NAMESPACE::detail {

// A dataset or an attribute.
class Hdf5Entry {
 public:
  Hdf5Entry(const Hdf5Call& call, const std::string& name, Hdf5Id object)
      : call_(call),
        name_(name),
        object_(std::move(object)),
        is_attribute_(H5Iget_type(object_) == H5I_ATTR),
        stored_(call.own(is_attribute_ ? H5Aget_type(object_) : H5Dget_type(object_))),
        type_(from_hdf5_type(call, stored_)) {
    const Hdf5Id space = call.own(is_attribute_ ? H5Aget_space(object_) : H5Dget_space(object_));
    if (H5Sget_simple_extent_type(space) == H5S_NULL) fail("has no value");
    hsize_t extents[H5S_MAX_RANK] = {};
    shape_.rank = call.check(H5Sget_simple_extent_dims(space, extents, nullptr));
    if (shape_.rank > max_rank)
      fail("has rank " + std::to_string(shape_.rank) + ", but a view has at most 8");
    for (int r = 0; r < shape_.rank; ++r) shape_.extent[r] = static_cast<Index>(extents[r]);
    if (const char* const problem = extents_problem(shape_, sizeof(complex<double>)))
      fail_extents(Message() << problem);
    shape_ = in_c_order(shape_);
  }

  const std::string& name() const { return name_; }
  const Shape& shape() const { return shape_; }

  [[noreturn]] void fail_extents(const Message& but) const {
    fail((Message() << "is " << shape_.extents() << ", but " << but.text()).text());
  }

  void check_suits_view(NpyType type, int rank) const {
    if (type_.number != type) fail("holds " + type_.name() + ", but the view holds " + type.name());
    if (shape_.rank != rank)
      fail((Message() << "has rank " << shape_.rank << " (" << shape_.extents() << "), but the view has rank "
                      << rank)
               .text());
  }

  // Into host memory, in C order.
  void read(NpyType type, void* elements) const {
    read(to_hdf5_type(call_, type, type_.parts), elements);
    if (type.kind == 'b') decode_npy_elements({type, false, {}}, elements, shape_.size());
  }

  // Python's numbers all have 64 bits, so a variable takes any number that it can hold exactly.
  template <Hdf5Number T>
  T number() const {
    constexpr NpyType wanted = stored_type<T>();
    check_is_single();
    if (type_.number == wanted) return read_as<T>();
    const NpyType found = type_.number.value_or(NpyType{text_kind, 0});
    if constexpr (std::is_arithmetic_v<T> && wanted.kind != 'b') {
      if (found.bytes <= 8 &&
          (found.kind == 'i' || found.kind == 'u' || (found.kind == 'f' && wanted.kind == 'f'))) {
        const long double value = found.kind == 'f'   ? static_cast<long double>(read_as<double>())
                                  : found.kind == 'i' ? static_cast<long double>(read_as<std::int64_t>())
                                                      : static_cast<long double>(read_as<std::uint64_t>());
        if (!std::isfinite(value) ||
            (value >= std::numeric_limits<T>::lowest() && value <= std::numeric_limits<T>::max() &&
             static_cast<T>(value) == value))
          return static_cast<T>(value);
        char text[32];
        static_cast<void>(std::snprintf(text, sizeof text, "%.*Lg", found.kind == 'f' ? 16 : 20, value));
        fail("is " + std::string(text) + ", which a variable of " + wanted.name() + " cannot hold exactly");
      }
    }
    fail("holds " + type_.name() + ", but the variable holds " + wanted.name());
  }

  std::string text() const {
    if (H5Tget_class(stored_) != H5T_STRING) fail("holds " + type_.name() + ", but the variable holds text");
    check_is_single();
    if (call_.check(H5Tis_variable_str(stored_)) > 0) {
      char* characters = nullptr;
      read(stored_, static_cast<void*>(&characters));
      const std::unique_ptr<char, herr_t (*)(void*)> owner(characters, H5free_memory);
      return characters != nullptr ? characters : "";
    }
    std::string padded(H5Tget_size(stored_), '\0');
    read(stored_, padded.data());
    padded.resize(std::min(padded.find('\0'), padded.size()));
    if (H5Tget_strpad(stored_) == H5T_STR_SPACEPAD) padded.resize(padded.find_last_not_of(' ') + 1);
    return padded;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    call_.file().fail("has an entry " + quoted_name(name_) + " that " + cause);
  }

  void check_is_single() const {
    if (shape_.size() != 1) fail_extents(Message() << "a variable holds one value");
  }

  template <class T>
  T read_as() const {
    T value{};
    read(stored_type<T>(), &value);
    return value;
  }

  void read(hid_t type, void* elements) const {
    if (shape_.size() == 0) return;
    if ((is_attribute_ ? H5Aread(object_, type, elements)
                       : H5Dread(object_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, elements)) >= 0)
      return;
    const std::string cause = hdf5_failure();
    if (!is_attribute_) check_filters();
    fail("cannot be read: " + cause);
  }

  void check_filters() const {
    const Hdf5Id properties = call_.own(H5Dget_create_plist(object_));
    for (int k = 0; k < H5Pget_nfilters(properties); ++k) {
      char name[64] = {};
      std::size_t no_values = 0;
      const H5Z_filter_t filter = H5Pget_filter2(properties, static_cast<unsigned>(k), nullptr, &no_values,
                                                 nullptr, sizeof name - 1, name, nullptr);
      if (filter >= 0 && H5Zfilter_avail(filter) <= 0)
        fail("needs the filter " + std::to_string(filter) + " " + quoted_name(name) +
             ", which this HDF5 library lacks");
    }
  }

  const Hdf5Call& call_;
  std::string name_;
  Hdf5Id object_;
  bool is_attribute_;
  Hdf5Id stored_;
  FoundType type_;
  Shape shape_;
};

class Hdf5Reader {
 public:
  explicit Hdf5Reader(const FileContext& file) : call_(file, "read") {
    const InputFile plain(file);
    file_ = Hdf5Id(H5Fopen(file.path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
    if (file_ < 0) fail_to_open(plain);
    if (call_.check(H5Aexists(file_, hdf5_version_attribute)) == 0) return;
    const Hdf5Entry attribute(call_, hdf5_version_attribute,
                              call_.own(H5Aopen(file_, hdf5_version_attribute, H5P_DEFAULT)));
    if (const int version = attribute.number<int>(); version > hdf5_format_version) {
      file.fail("has version " + std::to_string(version) +
                " of weft's format, but this weft reads only up to version " +
                std::to_string(hdf5_format_version));
    }
  }

  // The dataset of this name, or else the attribute that its last part names.
  Hdf5Entry find(const std::string& name) const {
    const std::vector<std::string> parts = hdf5_name_parts(call_.file(), name);
    Hdf5Id object = call_.own(H5Oopen(file_, "/", H5P_DEFAULT));
    for (const std::string& part : parts) {
      if (H5Iget_type(object) == H5I_GROUP && call_.check(H5Lexists(object, part.c_str(), H5P_DEFAULT)) > 0) {
        object = follow_link(object, part);
      } else if (&part == &parts.back() && call_.check(H5Aexists(object, part.c_str())) > 0) {
        return {call_, name, call_.own(H5Aopen(object, part.c_str(), H5P_DEFAULT))};
      } else {
        fail_missing(name);
      }
    }
    if (H5Iget_type(object) != H5I_DATASET)
      call_.file().fail("has a group or a type named " + quoted_name(name) + ", and not a dataset");
    return {call_, name, std::move(object)};
  }

  std::vector<std::string> dataset_names() const {
    std::vector<std::string> names;
    const auto add = [](hid_t root, const char* name, const H5L_info_t* /*link*/, void* list) -> herr_t {
      try {
        const Hdf5Id object(H5Oopen(root, name, H5P_DEFAULT));
        if (object >= 0 && H5Iget_type(object) == H5I_DATASET)
          static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
      } catch (const std::bad_alloc&) {  // it must not pass through the library
        return -1;
      }
    };
    call_.check(H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, add, &names));
    return names;
  }

 private:
  [[noreturn]] void fail_to_open(const InputFile& plain) const {
    constexpr std::string_view signature = "\x89HDF\r\n\x1a\n";
    constexpr Index longest_superblock = 100;
    const std::string cause = hdf5_failure();
    const bool starts_well = signature.starts_with(plain.first_bytes(std::ssize(signature)));
    if (cause.starts_with("truncated") || (starts_well && plain.size() < longest_superblock))
      call_.file().fail("is truncated: it ends after " + std::to_string(plain.size()) + " bytes");
    call_.file().fail((starts_well ? "cannot be opened: " : "is not an HDF5 file: ") + cause);
  }

  Hdf5Id follow_link(hid_t group, const std::string& name) const {
    H5L_info_t link{};
    call_.check(H5Lget_info(group, name.c_str(), &link, H5P_DEFAULT));
    const hid_t target = H5Oopen(group, name.c_str(), H5P_DEFAULT);
    if (target < 0 && link.type != H5L_TYPE_HARD)
      call_.file().fail("has a link " + quoted_name(name) +
                        " whose target cannot be opened: " + hdf5_failure());
    return call_.own(target);
  }

  [[noreturn]] void fail_missing(const std::string& name) const {
    constexpr std::size_t most_listed = 12;
    const std::vector<std::string> names = dataset_names();
    std::string list = names.empty() ? "none" : "";
    for (std::size_t k = 0; k < std::min(names.size(), most_listed); ++k)
      list += (k > 0 ? ", " : "") + quoted_name(names[k]);
    call_.file().fail("has no entry " + quoted_name(name) + "; it has " + list +
                      (names.size() > most_listed ? " and more" : ""));
  }

  Hdf5Call call_;
  Hdf5Id file_;
};

}  // namespace WEFT_NAMESPACE::detail
