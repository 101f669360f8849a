// Runs a command without namespaces, and with the capabilities of a default Docker container.
// Usage: like-docker [--no-landlock] COMMAND...
// As root it also makes the cgroups read-only, in a mount namespace of its own.
#define _GNU_SOURCE
#include <errno.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <mntent.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FAIL(code) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (code))
#define DENY(call, code) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (call), 0, 1), FAIL(code)

static void must(int result, const char *step) {
    if (result != 0) {
        perror(step);
        exit(125);
    }
}

static void freeze_cgroups(void) {
    must(unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL), "unshare");
    FILE *mounts = setmntent("/proc/self/mounts", "r");
    for (struct mntent *entry; (entry = getmntent(mounts));)
        if (strncmp(entry->mnt_type, "cgroup", 6) == 0)
            must(mount(NULL, entry->mnt_dir, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY, NULL), entry->mnt_dir);
    endmntent(mounts);
}

static void keep_dockers_capabilities(void) {
    const unsigned long long kept = 0xa80425fb;
    for (int capability = 0; capability <= CAP_LAST_CAP; capability++)
        if (!(kept >> capability & 1)) must(prctl(PR_CAPBSET_DROP, capability), "dropping a capability");
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[2];
    must(syscall(SYS_capget, &header, sets), "capget");
    sets[0].inheritable = sets[1].inheritable = 0;
    must(syscall(SYS_capset, &header, sets), "capset");
}

int main(int count, char **words) {
    int no_landlock = count > 1 && strcmp(words[1], "--no-landlock") == 0;
    if (count < 2 + no_landlock) return 125;
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        DENY(SYS_unshare, EPERM), DENY(SYS_setns, EPERM), DENY(SYS_mount, EPERM), DENY(SYS_kcmp, EPERM),
        DENY(SYS_clone3, ENOSYS), DENY(no_landlock ? SYS_landlock_create_ruleset : -1, ENOSYS),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[0])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, 0x7e020000, 0, 1), FAIL(EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (geteuid() == 0) freeze_cgroups();
    else must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "prctl");
    must(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), "seccomp");
    if (geteuid() == 0) keep_dockers_capabilities();
    must(execvp(words[1 + no_landlock], words + 1 + no_landlock), words[1 + no_landlock]);
}
