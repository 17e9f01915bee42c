#include "machine.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include <unistd.h>

namespace stand_in {
namespace {

void log(const char* name) {
    const char* path = std::getenv("STAND_IN_LOG");
    if (std::FILE* file = path != nullptr ? std::fopen(path, "ae") : nullptr) {
        std::fprintf(file, "%s\n", name);
        std::fclose(file);
    }
}

cudaError_t planned_error(const char* name, int use) {
    const char* plan = std::getenv("STAND_IN_FAIL");
    char call[64] = "";
    int error = 0;
    int only = use;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the count is checked
    if (plan == nullptr || std::sscanf(plan, "%63[^:]:%d:%d", call, &error, &only) < 2 ||
        std::strcmp(call, name) != 0 || only != use) {
        return cudaSuccess;
    }
    return static_cast<cudaError_t>(error);
}

cudaStream_t resolve(cudaStream_t stream) {
    if (stream == nullptr) {
        return &machine().default_stream;
    }
    const bool usable = machine().streams.contains(stream) && stream->device == current_device();
    return usable ? stream : nullptr;
}

} // namespace

Machine& machine() {
    static Machine only;
    return only;
}

int& current_device() {
    thread_local int device = 0;
    return device;
}

cudaError_t& last_error() {
    thread_local cudaError_t error = cudaSuccess;
    return error;
}

int setting(const char* variable, int fallback) {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::stoi(text) : fallback;
}

cudaError_t call(const char* name, const std::function<cudaError_t()>& body) {
    const std::lock_guard lock(machine().mutex);
    log(name);
    if (machine().owner_pid == 0) {
        machine().owner_pid = getpid();
    }
    if (machine().owner_pid != getpid()) {
        return cudaErrorInitializationError;
    }
    const cudaError_t error = planned_error(name, ++machine().uses[name]);
    return error != cudaSuccess ? error : body();
}

bool on_device(const void* start, std::size_t bytes) {
    const auto* first = static_cast<const char*>(start);
    auto block = machine().allocations.upper_bound(first);
    if (block == machine().allocations.begin()) {
        return false;
    }
    --block;
    return first + bytes <= block->first + block->second;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> job) {
    stream = resolve(stream);
    if (stream == nullptr) {
        return cudaErrorInvalidResourceHandle;
    }
    if (stream->capture != nullptr) {
        stream->capture->jobs.push_back(std::move(job));
        stream->capture->unjoined.insert(stream);
    } else {
        stream->waiting.push_back(std::move(job));
    }
    return cudaSuccess;
}

cudaError_t drain(cudaStream_t stream) {
    stream = resolve(stream);
    if (stream == nullptr) {
        return cudaErrorInvalidResourceHandle;
    }
    if (stream->capture != nullptr) {
        return cudaErrorStreamCaptureUnsupported;
    }
    for (const auto& job : std::exchange(stream->waiting, {})) {
        job();
    }
    return cudaSuccess;
}

void enqueue_kernel(unsigned blocks, unsigned threads, cudaStream_t stream,
                    const std::function<void(unsigned, unsigned)>& body) {
    const auto run = [=] {
        if (++machine().kernels_run == setting("STAND_IN_LOSE_KERNEL", 0)) {
            return;
        }
        for (unsigned index = 0; index < blocks * threads; ++index) {
            body(index / threads, index % threads);
        }
    };
    last_error() = call("cudaLaunchKernel", [&] {
        const bool fits = blocks > 0 && threads > 0 && threads <= 1024;
        return fits ? enqueue(stream, run) : cudaErrorInvalidConfiguration;
    });
}

} // namespace stand_in
