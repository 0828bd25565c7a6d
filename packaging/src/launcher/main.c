/* Runs "run" itself, and hands every other command, and every mistake in run's flags, to Java. */
#include "launcher.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The script beside this program, wherever a link to it was started from. Empty if /proc does not say. */
const char *start_java_path(void) {
    static char path[PATH_MAX + sizeof "start-java"];
    char *slash = readlink("/proc/self/exe", path, PATH_MAX - 1) > 0 ? strrchr(path, '/') : NULL;
    if (slash) strcpy(slash + 1, "start-java");
    return path;
}

void warn(const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *each = text; *each; each++)
        if ((unsigned char)*each < ' ' || *each == 0x7f) *each = '?';
    dprintf(STDERR_FILENO, "slotmeter: %s\n", text);
}

/* Moves a descriptor out of the job's sight, and off the numbers of the standard streams, which may be closed. */
int private_descriptor(int descriptor) {
    if (descriptor < 0) return -1;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, 10);
    close(descriptor);
    return moved;
}

void close_all_but(const int *kept, int count) {
    DIR *open_ones = opendir("/proc/self/fd");
    if (!open_ones) return;
    for (struct dirent *entry; (entry = readdir(open_ones));) {
        int descriptor = atoi(entry->d_name);
        bool keep = entry->d_name[0] == '.' || descriptor == dirfd(open_ones);
        for (int i = 0; i < count; i++) keep |= kept[i] == descriptor;
        if (!keep) close(descriptor);
    }
    closedir(open_ones);
}

/* Takes "--name VALUE" or "--name=VALUE", once. Returns how many words that was. */
static int take_flag(char **words, const char *name, const char **value) {
    size_t length = strlen(name);
    if (*value || strncmp(words[0], name, length)) return 0;
    if (words[0][length] == '=') {
        *value = words[0] + length + 1;
        return 1;
    }
    if (words[0][length] || !words[1] || !strncmp(words[1], "--", 2)) return 0;
    *value = words[1];
    return 2;
}

static bool parse_run(char **words, struct request *request) {
    while (*words && **words == '-' && strcmp(*words, "--")) {
        int taken = take_flag(words, "--summary", &request->summary);
        if (!taken) taken = take_flag(words, "--scratch", &request->scratch);
        if (!taken) return false;
        words += taken;
    }
    request->command = *words && !strcmp(*words, "--") ? words + 1 : words;
    return *request->command;
}

int main(int count, char **arguments) {
    struct request request = {0};
    if (count > 1 && !strcmp(arguments[1], "run") && parse_run(arguments + 2, &request)) supervise(&request, arguments);
    execv(start_java_path(), arguments);
    warn("cannot run %s: %s", start_java_path(), strerror(errno));
    return 1;
}
