#pragma once

#include <profcompat/process/machine.hpp>

#include <profcompat/core/encoding.hpp>
#include <profcompat/process/linux/procfs.hpp>

#include <poll.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <sys/utsname.h>

namespace profcompat::detail {

/// The folders of the control groups whose memory limits bind this process.
inline std::vector<fs::path> limiting_cgroups() {
    std::vector<fs::path> folders;
    for (const std::string& line : split(read_file("/proc/self/cgroup").value_or(""), '\n')) {
        const Words fields = split(line, ':');
        if (fields.size() != 3 || (!fields[1].empty() && !contains(fields[1], "memory"))) {
            continue;
        }
        fs::path folder = fields[1].empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
        for (const std::string& part : split(fields[2] + "/", '/')) {
            folder /= part;
            const char* file = fields[1].empty() ? "memory.max" : "memory.limit_in_bytes";
            const auto limit = parse_integer(read_file(folder / file).value_or(""));
            if (limit && static_cast<std::uint64_t>(*limit) < memory_total().count) {
                folders.push_back(folder);
            }
        }
    }
    return folders;
}

PROFCOMPAT_INLINE Bytes memory_available() {
    static const std::vector<fs::path> groups = limiting_cgroups();
    Bytes available = keyed_kibibytes(read_file("/proc/meminfo").value_or(""), "MemAvailable:");
    for (const fs::path& group : groups) {
        const bool unified = path_exists(group / "memory.max");
        const auto number = [&](const char* file) {
            return Bytes{static_cast<std::uint64_t>(
                parse_integer(read_file(group / file).value_or("")).value_or(0))};
        };
        const std::string stat = read_file(group / "memory.stat").value_or("");
        const std::string prefix = unified ? "" : "total_";
        const Bytes cache{keyed_number(stat, prefix + "inactive_file ").value_or(0) +
                          keyed_number(stat, prefix + "active_file ").value_or(0)};
        const Bytes used = number(unified ? "memory.current" : "memory.usage_in_bytes") - cache;
        if (const Bytes limit = number(unified ? "memory.max" : "memory.limit_in_bytes");
            limit.count > 0) {
            available = std::min(available, limit - used);
        }
    }
    return available;
}

PROFCOMPAT_INLINE Bytes memory_total() {
    return keyed_kibibytes(read_file("/proc/meminfo").value_or(""), "MemTotal:");
}

PROFCOMPAT_INLINE std::optional<Bytes> disk_available(const fs::path& folder) {
    struct statvfs space{};
    if (statvfs(folder.c_str(), &space) != 0 || space.f_blocks == 0) {
        return std::nullopt;
    }
    return Bytes{std::uint64_t{space.f_bavail} * space.f_frsize};
}

PROFCOMPAT_INLINE std::uint64_t out_of_memory_kills() {
    return keyed_number(read_file("/proc/vmstat").value_or(""), "oom_kill ").value_or(0);
}

PROFCOMPAT_INLINE Seconds thread_cpu_time() {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

PROFCOMPAT_INLINE bool has_gpu() {
    for (const char* device : {"/dev/nvidiactl", "/dev/kfd", "/dev/dxg", "/dev/nvgpu",
                               "/dev/nvhost-gpu", "/dev/dri/renderD*"}) {
        if (!expand_glob(device).empty()) {
            return true;
        }
    }
    return false;
}

PROFCOMPAT_INLINE bool is_superuser() {
    return geteuid() == 0;
}

PROFCOMPAT_INLINE fs::path spare_cache_folder() {
    std::string folder = "/var/tmp/profcompat-" + std::to_string(geteuid());
    struct stat status{};
    const bool trusted = lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
                         (status.st_uid == geteuid() || status.st_uid == 0) &&
                         (status.st_mode & S_IWOTH) == 0;
    if (path_exists(folder) && !trusted) {
        throw InputError(folder + " is not yours alone; set PROFCOMPAT_CACHE to another folder");
    }
    return folder;
}

PROFCOMPAT_INLINE fs::path own_executable() {
    return read_link("/proc/self/exe");
}

PROFCOMPAT_INLINE Dictionary own_environment() {
    Dictionary variables;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        if (const char* equals = std::strchr(*entry, '=')) {
            variables.emplace(std::string(*entry, static_cast<std::size_t>(equals - *entry)),
                              equals + 1);
        }
    }
    return variables;
}

PROFCOMPAT_INLINE Dictionary describe_machine() {
    utsname system{};
    uname(&system);
    Dictionary facts{{"kernel", std::string(system.sysname) + " " + system.release},
                     {"architecture", system.machine}};
    for (const std::string& line : split(read_file("/etc/os-release").value_or(""), '\n')) {
        if (line.starts_with("PRETTY_NAME=")) {
            facts["os"] = replace_all(line.substr(12), "\"", "");
        }
    }
    if (const auto version = read_file("/sys/module/nvidia/version")) {
        facts["nvidia_driver"] = trim(*version);
    }
    Words drivers;
    for (const fs::path& link : expand_glob("/sys/class/drm/renderD*/device/driver")) {
        drivers.push_back(real_path(link).filename().string());
    }
    if (!drivers.empty()) {
        facts["gpu_kernel_drivers"] = join(drivers, ", ");
    }
    return facts;
}

PROFCOMPAT_INLINE std::optional<std::size_t> terminal_width(std::FILE* stream) {
    winsize size{};
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? std::optional<std::size_t>(size.ws_col)
                                                         : std::nullopt;
}

PROFCOMPAT_INLINE std::optional<std::string> read_own_input(Seconds patience) {
    struct stat facts{};
    if (fstat(STDIN_FILENO, &facts) != 0 || S_ISCHR(facts.st_mode)) {
        return std::nullopt;
    }
    pollfd watched{STDIN_FILENO, POLLIN, 0};
    if (poll(&watched, 1, static_cast<int>(patience.count() * 1000)) <= 0) {
        return "";
    }
    std::string bytes(std::size_t{1} << 16U, '\0');
    const ssize_t size = read(STDIN_FILENO, bytes.data(), bytes.size());
    return size > 0 ? std::optional(bytes.substr(0, static_cast<std::size_t>(size))) : std::nullopt;
}

PROFCOMPAT_INLINE bool local_display_answers(const std::string& display) {
    if (!display.starts_with(':') && !display.starts_with("unix:")) {
        return false;
    }
    const int number = keeper::leading_number(display.c_str() + display.find(':') + 1);
    sockaddr_un address{AF_UNIX, {}};
    ("/tmp/.X11-unix/X" + std::to_string(number))
        .copy(address.sun_path, sizeof address.sun_path - 1);
    const Descriptor client(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    return connect(client.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 ||
           errno == EAGAIN;
}

} // namespace profcompat::detail
