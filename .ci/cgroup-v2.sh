#!/bin/bash
# Boots Debian's kernel under QEMU, with cgroup v2 only, and runs the sandbox's tests in it.
# The guest has no network, and sees this machine's files read-only.
# Needs root on Debian, and: apt install qemu-system-x86 busybox-static cpio xz-utils
set -euo pipefail
stage=$(mktemp -d /var/tmp/pansa-qemu.XXXXXX)
trap 'rm -rf "$stage"' EXIT
"$(dirname "$0")/stage-tests.sh" "$stage"
cd "$stage"

apt-get download -qq "$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ { print $2; exit }')"
dpkg-deb -x linux-image-*.deb kernel
mkdir -p initrd/{bin,host}
cp "$(command -v busybox)" initrd/bin/
modules="virtio virtio_ring virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci fscache netfs 9pnet 9pnet_virtio 9p"
for module in $modules; do
    find kernel -name "$module.ko*" -exec cp {} initrd/ \;
done
find initrd -name '*.xz' -exec unxz {} +

cat >initrd/init <<END
#!/bin/busybox sh
# Each pass loads the modules whose dependencies the one before has loaded.
for pass in 1 2 3 4; do for module in /*.ko; do /bin/busybox insmod \$module 2>&-; done; done
/bin/busybox ip link set lo up
/bin/busybox mount -t 9p -o ro,trans=virtio,cache=loose,msize=512000 host /host
exec /bin/busybox switch_root /host /bin/bash $stage/guest
END
cat >guest <<'END'
export PATH=/usr/bin:/usr/sbin CI=true
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev; mount -t tmpfs tmp /tmp
ln -s /proc/self/fd /dev/fd; ln -s fd/0 /dev/stdin; ln -s fd/1 /dev/stdout; ln -s fd/2 /dev/stderr
mount -t cgroup2 cgroup /sys/fs/cgroup
cd "$(dirname "$0")"
export PANSA=$PWD/pansa PATH=$PWD/rust/bin:$PATH
as_user="setpriv --reuid nobody --regid nogroup --clear-groups env HOME=/nonexistent"
(
    set -ex
    # Not the console itself, where pansa would draw progress bars.
    exec > >(cat) 2>&1
    uname -r
    echo "+memory +pids" >/sys/fs/cgroup/cgroup.subtree_control
    # As `systemd-run --user --scope -p Delegate=yes` would start it.
    scope=/sys/fs/cgroup/scope
    mkdir $scope && chown -R nobody $scope
    (echo 0 >$scope/cgroup.procs && exec $as_user env PATH=/nowhere ./pansa doctor) | tee /tmp/doctor
    grep -q 'A cgroup (v2)' /tmp/doctor
    rmdir $scope

    PANSA_TEST_CGROUP=2 ./e2e --quiet misbehaving:: sandbox:: hog --skip build_script
    [ -z "$(find /sys/fs/cgroup -mindepth 1 -type d)" ]
    # This kernel's Landlock is too old to confine signals or truncation, which seccomp then does.
    PANSA_TEST_FILES_BY="Landlock and seccomp" ./like-docker $as_user ./e2e --quiet misbehaving:: sandbox:: --skip build_script
)
echo "the guest ended with $?"
echo o >/proc/sysrq-trigger; sleep 9
END
chmod +x initrd/init
(cd initrd && find . | cpio --quiet -o -H newc) >initrd.cpio

timeout 3000 qemu-system-x86_64 -accel tcg -smp 2 -m 4G -nographic -no-reboot -nic none \
    -kernel kernel/boot/vmlinuz-* -initrd initrd.cpio -append "console=ttyS0 quiet panic=-1 cgroup_no_v1=all" \
    -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap </dev/null | tee log
grep -q 'the guest ended with 0' log
