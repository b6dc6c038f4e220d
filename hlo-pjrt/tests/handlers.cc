// The handlers that test_ffi.py builds against the headers of the installed jaxlib.

#include <atomic>
#include <cstring>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>

#include "xla/ffi/api/ffi.h"

namespace ffi = xla::ffi;
using Floats = ffi::Buffer<ffi::F32>;
using Bytes = ffi::ResultBuffer<ffi::U8>;
using Integers = ffi::ResultBuffer<ffi::S32>;

// Copies memory as it lies, which shows layouts and packing.
ffi::Error CopyMemory(ffi::AnyBuffer x, ffi::Result<ffi::AnyBuffer> y, int64_t bytes) {
  std::memcpy(y->untyped_data(), x.untyped_data(), bytes);
  return ffi::Error::Success();
}
XLA_FFI_DEFINE_HANDLER_SYMBOL(
    copy_memory, CopyMemory,
    ffi::Ffi::Bind().Arg<ffi::AnyBuffer>().Ret<ffi::AnyBuffer>().Attr<int64_t>("bytes"));

ffi::Error Print(const std::stringstream& text, Bytes out) {
  std::strncpy(reinterpret_cast<char*>(out->typed_data()), text.str().c_str(), out->size_bytes());
  return ffi::Error::Success();
}

ffi::Error ShowBuffers(ffi::RemainingArgs all, Bytes out) {
  std::stringstream text;
  for (size_t i = 0; i < all.size(); ++i) {
    ffi::AnyBuffer buffer = *all.get<ffi::AnyBuffer>(i);
    text << static_cast<int>(buffer.element_type());
    for (int64_t size : buffer.dimensions()) text << 'x' << size;
    text << ' ';
  }
  return Print(text, out);
}
XLA_FFI_DEFINE_HANDLER_SYMBOL(show_buffers, ShowBuffers,
                              ffi::Ffi::Bind().RemainingArgs().Ret<ffi::Buffer<ffi::U8>>());

ffi::Error ShowAttributes(Bytes out, ffi::Dictionary all) {
  std::stringstream text;
  text << *all.get<bool>("flag") << ' ' << int{*all.get<int8_t>("i8")} << ' '
       << *all.get<uint16_t>("u16") << ' ' << *all.get<int64_t>("i64") << ' '
       << *all.get<uint64_t>("u64") << ' ' << *all.get<float>("f32") << ' '
       << *all.get<double>("f64") << ' ' << *all.get<std::string_view>("text") << ' '
       << all.get<ffi::Span<const int32_t>>("empty")->size();
  ffi::Span<const int64_t> integers = *all.get<ffi::Span<const int64_t>>("integers");
  for (int64_t value : integers) text << ' ' << value;
  ffi::Span<const float> splat = *all.get<ffi::Span<const float>>("splat");
  for (float value : splat) text << ' ' << value;
  text << ' ' << *all.get<ffi::Dictionary>("outer")->get<int64_t>("inner");
  return Print(text, out);
}
XLA_FFI_DEFINE_HANDLER_SYMBOL(show_attributes, ShowAttributes,
                              ffi::Ffi::Bind().Ret<ffi::Buffer<ffi::U8>>().Attrs());

// Adds to the first element only, so the rest must be there already.
ffi::Error AddInPlace(Floats amount, Floats x, Integers, ffi::Result<Floats> y) {
  if (x.typed_data() != y->typed_data()) return ffi::Error::Internal("no alias");
  y->typed_data()[0] += amount.typed_data()[0];
  return ffi::Error::Success();
}
XLA_FFI_DEFINE_HANDLER_SYMBOL(
    add_in_place, AddInPlace,
    ffi::Ffi::Bind().Arg<Floats>().Arg<Floats>().Ret<ffi::Buffer<ffi::S32>>().Ret<Floats>());

extern "C" {
int64_t digits = 0;
int64_t live_counters = 0;
}

ffi::Error AppendDigit(ffi::Token, ffi::Buffer<ffi::S32> digit, ffi::Result<ffi::Token>) {
  digits = 10 * digits + digit.typed_data()[0];
  return ffi::Error::Success();
}
XLA_FFI_DEFINE_HANDLER_SYMBOL(
    append_digit, AppendDigit,
    ffi::Ffi::Bind().Arg<ffi::Token>().Arg<ffi::Buffer<ffi::S32>>().Ret<ffi::Token>());

struct Counter {
  static ffi::TypeId id;
  explicit Counter(int32_t start) : next(start) { ++live_counters; }
  ~Counter() { --live_counters; }
  int32_t next;
};
ffi::TypeId Counter::id = {};
extern "C" ffi::TypeId* counter_id() { return &Counter::id; }
extern "C" const ffi::TypeInfo* counter_info() {
  static const ffi::TypeInfo info = ffi::MakeTypeInfo<Counter>();
  return &info;
}

ffi::ErrorOr<std::unique_ptr<Counter>> NewCounter(int64_t start) {
  if (start < 0) return ffi::Unexpected(ffi::Error::InvalidArgument("a negative start"));
  return std::make_unique<Counter>(start);
}
XLA_FFI_DEFINE_HANDLER_SYMBOL(new_counter, NewCounter,
                              ffi::Ffi::BindInstantiate().Attr<int64_t>("start"));

ffi::Error Count(Counter* counter, Integers out) {
  out->typed_data()[0] = counter->next++;
  return ffi::Error::Success();
}
XLA_FFI_DEFINE_HANDLER_SYMBOL(
    count, Count, ffi::Ffi::Bind().Ctx<ffi::State<Counter>>().Ret<ffi::Buffer<ffi::S32>>());

ffi::Error NeedUserData(Counter*, Integers) { return ffi::Error::Success(); }
XLA_FFI_DEFINE_HANDLER_SYMBOL(
    need_user_data, NeedUserData,
    ffi::Ffi::Bind().Ctx<ffi::UserData<Counter>>().Ret<ffi::Buffer<ffi::S32>>());

// One task for each element, and it returns before they are done.
ffi::Future SquareLater(ffi::ThreadPool pool, Floats x, ffi::Result<Floats> y) {
  ffi::CountDownPromise promise(x.element_count());
  ffi::Future future(promise);
  for (size_t i = 0; i < x.element_count(); ++i) {
    pool.Schedule([promise, from = x.typed_data() + i, to = y->typed_data() + i,
                   has_threads = pool.num_threads() > 0]() mutable {
      *to = *from * *from;
      promise.CountDown(*from >= 0 && has_threads
                            ? ffi::Error::Success()
                            : ffi::Error(ffi::ErrorCode::kOutOfRange, "a negative element"));
    });
  }
  return future;
}
XLA_FFI_DEFINE_HANDLER_SYMBOL(square_later, SquareLater,
                              ffi::Ffi::Bind().Ctx<ffi::ThreadPool>().Arg<Floats>().Ret<Floats>());

ffi::Error Place(int32_t device, ffi::RunId run, Integers out) {
  out->typed_data()[0] = device;
  out->typed_data()[1] = static_cast<int32_t>(run.run_id);
  return ffi::Error::Success();
}
XLA_FFI_DEFINE_HANDLER_SYMBOL(
    place, Place,
    ffi::Ffi::Bind().Ctx<ffi::DeviceOrdinal>().Ctx<ffi::RunId>().Ret<ffi::Buffer<ffi::S32>>());

#if XLA_FFI_API_MINOR >= 6
ffi::Error LogicalPlace(ffi::LogicalDeviceInfo info, ffi::Dictionary options, Integers out) {
  int32_t all[] = {info.replica_id, info.partition_id, info.replica_count, info.partition_count,
                   static_cast<int32_t>(options.size())};
  std::memcpy(out->typed_data(), all, sizeof(all));
  return ffi::Error::Success();
}
XLA_FFI_DEFINE_HANDLER_SYMBOL(logical_place, LogicalPlace,
                              ffi::Ffi::Bind()
                                  .Ctx<ffi::LogicalDeviceInfo>()
                                  .Ctx<ffi::CustomOptions>()
                                  .Ret<ffi::Buffer<ffi::S32>>());
#endif

ffi::Error Fail(Integers, std::string_view how) {
  if (how == "throw") throw std::out_of_range("thrown on purpose");
  if (how == "throw_integer") throw 7;
  return ffi::Error(ffi::ErrorCode::kDataLoss, std::string(how));
}
XLA_FFI_DEFINE_HANDLER_SYMBOL(
    fail, Fail, ffi::Ffi::Bind().Ret<ffi::Buffer<ffi::S32>>().Attr<std::string_view>("how"));

// The untyped ABI, with one result and with two.

extern "C" void subtract(float* out, const float** in) { *out = *in[0] - *in[1]; }

extern "C" void measure(int32_t** out, const int32_t** in, const char* opaque, size_t size,
                        std::optional<std::string>* status) {
  if (*in[0] < 0) *status = std::string(opaque, size);
  *out[0] = *in[0];
  *out[1] = size;
}
