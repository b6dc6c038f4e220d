// Loads the PJRT plugin without JAX, compiles a program from text, and runs it.
//
//     cargo build --release -p hlo-pjrt
//     cc examples/pjrt_host.c -ldl -o target/pjrt_host
//     target/pjrt_host target/release/libhlo_pjrt.so
//
// A real host includes XLA's pjrt_c_api.h. This one declares the little that it uses.

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The plugin is a table of functions. Each takes one struct, and returns an error or null.
typedef struct { size_t size; void *extensions; } Header;
typedef struct { Header header, version_header; int version[2]; void *(*functions[])(void *); } Api;
enum {
  ERROR_MESSAGE = 1, PLUGIN_INITIALIZE = 3, EVENT_DESTROY = 5, EVENT_AWAIT = 8, CLIENT_CREATE = 10,
  CLIENT_DESTROY = 11, CLIENT_DEVICES = 15, CLIENT_COMPILE = 20, BUFFER_FROM_HOST = 22,
  EXECUTABLE_DESTROY = 50, EXECUTE = 55, BUFFER_DESTROY = 58, BUFFER_TO_HOST = 70,
};
enum { F32 = 11 };

static const Api *api;

static void call(int function, Header *arguments, size_t size) {
  arguments->size = size;
  void *error = api->functions[function](arguments);
  if (!error) return;
  struct { Header header; void *error; const char *text; size_t length; } message = {.error = error};
  message.header.size = sizeof message;
  api->functions[ERROR_MESSAGE](&message);
  fprintf(stderr, "%.*s\n", (int)message.length, message.text);
  exit(1);
}
#define CALL(function, arguments) call(function, &(arguments).header, sizeof(arguments))

static void call_on(int function, void *object) {
  struct { Header header; void *object; } arguments = {.object = object};
  CALL(function, arguments);
}

static void finish(void *event) {
  call_on(EVENT_AWAIT, event);
  call_on(EVENT_DESTROY, event);
}

static const char *SQUARE =
    "func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {\n"
    "  %y = stablehlo.multiply %x, %x : tensor<3xf32>\n"
    "  return %y : tensor<3xf32>\n"
    "}";

int main(int argc, char **argv) {
  void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
  const Api *(*get_api)(void) = library ? (const Api *(*)(void))dlsym(library, "GetPjrtApi") : NULL;
  if (!get_api) {
    fprintf(stderr, "%s\n", argc > 1 ? dlerror() : "usage: pjrt_host LIBRARY [PROGRAM_TEXT]");
    return 2;
  }
  api = get_api();
  call(PLUGIN_INITIALIZE, &(Header){0}, sizeof(Header));

  struct { Header header; void *options[2], *key_value_store[4], *client; } create = {0};
  CALL(CLIENT_CREATE, create);
  void *client = create.client;
  struct { Header header; void *client, **all; size_t count; } devices = {.client = client};
  CALL(CLIENT_DEVICES, devices);

  const char *text = argc > 2 ? argv[2] : SQUARE;
  struct { Header header; const char *code; size_t code_size; const char *format; size_t format_size; }
      program = {{sizeof program, NULL}, text, strlen(text), "mlir", 4};
  struct { Header header; void *client, *program, *options[2], *executable; }
      compile = {.client = client, .program = &program};
  CALL(CLIENT_COMPILE, compile);

  float x[] = {1, 2, 3}, y[3];
  int64_t shape[] = {3};
  struct {
    Header header; void *client, *data; int type; int64_t *shape; size_t rank; void *strides[2];
    int semantics; void *device, *memory, *layout, *done, *buffer;
  } put = {.client = client, .data = x, .type = F32, .shape = shape, .rank = 1, .device = *devices.all};
  CALL(BUFFER_FROM_HOST, put);
  finish(put.done);

  // There is a list of arguments and a list of results for each device.
  void *result, **arguments = &put.buffer, **results = &result, *done;
  struct {
    Header header; void *executable, *options, ***arguments; size_t devices, argument_count;
    void ***results, **done;
  } execute = {{0}, compile.executable, NULL, &arguments, 1, 1, &results, &done};
  CALL(EXECUTE, execute);
  finish(done);

  struct { Header header; void *buffer, *layout, *data; size_t size; void *done; }
      get = {.buffer = result, .data = y, .size = sizeof y};
  CALL(BUFFER_TO_HOST, get);
  finish(get.done);
  printf("%g %g %g\n", y[0], y[1], y[2]);

  call_on(BUFFER_DESTROY, result);
  call_on(BUFFER_DESTROY, put.buffer);
  call_on(EXECUTABLE_DESTROY, compile.executable);
  call_on(CLIENT_DESTROY, client);
  return 0;
}
