/* A stand-in for NVIDIA's libnvidia-ml.so.1, which is compiled against NVIDIA's own nvml.h.
 *
 * Each survey reads the file "cards" beside the library. Its lines are:
 *
 *   card UUID MIB PERCENT         a card, its memory and how busy it is
 *   mig UUID MIB 0                an instance of the card above it
 *   compute PID MIB PERCENT       a process on the card or instance above it; likewise graphics and mps. MIB -1 is unknown
 *   fail FUNCTION CODE 0          that function returns the code. -1 makes it hang, and -2 crash
 */
#define _GNU_SOURCE
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <dlfcn.h>
#include <libgen.h>
#include <nvml.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MIB (1ULL << 20)
#define IS(line, word) (!strcmp((line)->kind, word))
#define EACH(line) for (struct line *line = lines; line < lines + count; line++)
#define BELOW(line, card) for (struct line *line = (struct line *)(card) + 1; line < lines + count && !IS(line, "card"); line++)
#define MAY_FAIL do { nvmlReturn_t code = failure(__func__); if (code) return code; } while (0)

static struct line { char kind[16], name[96]; long amount, percent; } lines[2048];
static int count;

static void load(void) {
    Dl_info self;
    char library[4096], path[4200];
    dladdr(lines, &self);
    snprintf(library, sizeof library, "%s", self.dli_fname);
    snprintf(path, sizeof path, "%s/cards", dirname(library));
    FILE *file = fopen(path, "r");
    struct line *next = lines;
    while (file && fscanf(file, "%15s %95s %ld %ld", next->kind, next->name, &next->amount, &next->percent) == 4) next++;
    count = next - lines;
    if (file) fclose(file);
}

static nvmlReturn_t failure(const char *function) {
    EACH(line) if (IS(line, "fail") && !strcmp(line->name, function)) {
        while (line->amount == -1) pause();
        if (line->amount == -2) *(volatile int *)0 = 0;
        return line->amount;
    }
    return NVML_SUCCESS;
}

static int pid_of(const struct line *line) { int pid = 0; sscanf(line->name, "%d", &pid); return pid; }

nvmlReturn_t nvmlInit_v2(void) {
    load();
    printf("a banner, as NVIDIA's stub prints one");
    fflush(stdout);
    MAY_FAIL;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlShutdown(void) { return NVML_SUCCESS; }

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned int *cards) {
    load();
    MAY_FAIL;
    *cards = 0;
    EACH(line) *cards += IS(line, "card");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned int index, nvmlDevice_t *card) {
    MAY_FAIL;
    EACH(line) if (IS(line, "card") && index-- == 0) { *card = (nvmlDevice_t)line; return NVML_SUCCESS; }
    return NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t card, unsigned int index, nvmlDevice_t *instance) {
    BELOW(line, card) if (IS(line, "mig") && index-- == 0) { *instance = (nvmlDevice_t)line; return NVML_SUCCESS; }
    return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t card, unsigned int *places) { *places = card ? 7 : 0; return NVML_SUCCESS; }

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t card, unsigned int *current, unsigned int *pending) {
    BELOW(line, card) if (IS(line, "mig")) { *current = *pending = NVML_DEVICE_MIG_ENABLE; return NVML_SUCCESS; }
    return NVML_ERROR_NOT_SUPPORTED;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t card, char *uuid, unsigned int room) {
    snprintf(uuid, room, "%s", ((struct line *)card)->name);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t card, nvmlMemory_t *memory) {
    MAY_FAIL;
    *memory = (nvmlMemory_t){.total = ((struct line *)card)->amount * MIB, .free = 1, .used = 2};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t card, nvmlUtilization_t *rates) {
    MAY_FAIL;
    *rates = (nvmlUtilization_t){.gpu = ((struct line *)card)->percent, .memory = 3};
    return IS((struct line *)card, "mig") ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
}

static nvmlReturn_t list(const char *kind, nvmlDevice_t card, unsigned int *room, nvmlProcessInfo_v2_t *processes) {
    unsigned int found = 0, capacity = *room;
    BELOW(line, card) {
        if (IS(line, "mig")) break;
        if (IS(line, kind) && found++ < capacity)
            processes[found - 1] = (nvmlProcessInfo_v2_t){.pid = pid_of(line), .gpuInstanceId = ~0U, .computeInstanceId = ~0U,
                .usedGpuMemory = line->amount < 0 ? (unsigned long long)NVML_VALUE_NOT_AVAILABLE : line->amount * MIB};
    }
    *room = found;
    return found > capacity ? NVML_ERROR_INSUFFICIENT_SIZE : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v2(nvmlDevice_t card, unsigned int *room, nvmlProcessInfo_v2_t *processes) {
    MAY_FAIL;
    return list("compute", card, room, processes);
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v2(nvmlDevice_t card, unsigned int *room, nvmlProcessInfo_v2_t *processes) {
    return list("graphics", card, room, processes);
}

nvmlReturn_t nvmlDeviceGetMPSComputeRunningProcesses_v2(nvmlDevice_t card, unsigned int *room, nvmlProcessInfo_v2_t *processes) {
    return list("mps", card, room, processes);
}

nvmlReturn_t nvmlDeviceGetProcessUtilization(
        nvmlDevice_t card, nvmlProcessUtilizationSample_t *samples, unsigned int *room, unsigned long long after) {
    MAY_FAIL;
    unsigned long long now = time(0) * 1000000ULL;
    unsigned int found = 0;
    if (IS((struct line *)card, "mig")) return NVML_ERROR_NOT_SUPPORTED;
    if (*room < 100) { *room = 100; return NVML_ERROR_INSUFFICIENT_SIZE; }
    BELOW(line, card) if (IS(line, "compute") && line->percent > 0 && found < *room)
        samples[found++] = (nvmlProcessUtilizationSample_t){
            .pid = pid_of(line), .timeStamp = now > after ? now : after + 1, .smUtil = line->percent, .memUtil = 99};
    *room = found;
    return found ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}
