#!/bin/bash
# usage: boot.sh ID HOSTNAME DISK LOG_DIR LAYERS
# Becomes the machine, in the network namespace that it is started in. Returns when the machine's systemd ends.
# Once it can be entered, DISK/pid holds the process id of that systemd.
set -euo pipefail
id=$1 hostname=$2 disk=$3 logs=$4 layers=$5
root=$disk/root
cgroup=$(dirname "$0")/../host/cgroup.sh

if (($$ != 1)); then
  "$cgroup" join "$id" $$
  exec unshare --mount --uts --ipc --cgroup --pid --kill-child "$0" "$@"
fi

# From here on every mount is private to the machine. /proc is still the supervisor's.
read -r pid _ </proc/self/stat
exec 3>"$disk/pid"

bind() {
  mkdir -p "$1" "$2"
  mount --bind "$1" "$2"
}
# cover PATH: a plain file, filled from standard input, in the place of one of the kernel's.
cover() {
  cat >"$root/run/lab/${1//\//-}"
  mount --bind "$root/run/lab/${1//\//-}" "$root/proc/$1"
}

# "volatile" makes fsync free, for dpkg and etcd. Nothing is lost at power-off, since the kernel lives on.
rm -rf "$disk/work"
mkdir -p "$disk/work" "$root"
mount -t overlay overlay -o "volatile,lowerdir=$layers,upperdir=$disk/upper,workdir=$disk/work" "$root"
# Containers' own overlays cannot be on an overlay, and kubelet must be able to measure its disk.
for folder in containerd kubelet; do bind "$disk/$folder" "$root/var/lib/$folder"; done
mkdir -p "$logs"/{apt,journal}
bind "$logs" "$root/var/log"

mount -t tmpfs -o mode=755 tmpfs "$root/run"
mount -t tmpfs -o mode=755 tmpfs "$root/dev"
mkdir "$root"/{run/lab,dev/pts,dev/shm}
cp -a /dev/{null,zero,full,random,urandom,tty} "$root/dev/"
cp -a /dev/null "$root/dev/kmsg"
ln -s pts/ptmx "$root/dev/ptmx"
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts "$root/dev/pts"
touch "$logs/console.log" "$root/dev/console"
mount --bind "$logs/console.log" "$root/dev/console"

# The kernel is the host's. Its settings are read-only, but for net/, which belongs to the namespace.
mount -t proc proc "$root/proc"
for path in "$root"/proc/{sys,sysrq-trigger,irq}; do
  [[ ! -e $path ]] || mount --bind -o ro "$path" "$path"
done
mount --bind "$root/proc/sys/net" "$root/proc/sys/net"
mount -o remount,bind,rw "$root/proc/sys/net"
for path in kernel/{panic,panic_on_oops,keys/root_max{keys,bytes}} vm/{overcommit_memory,panic_on_oom} \
  fs/inotify/max_user_{instances,watches}; do
  cover "sys/$path" <"/proc/sys/$path"
done
cover sys/kernel/random/boot_id </proc/sys/kernel/random/uuid
[[ ! -e /proc/swaps ]] || head -n 1 /proc/swaps | cover swaps

mount -t sysfs -o ro sysfs "$root/sys"
options=()
if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
  mount --bind "$("$cgroup" folders "$id")" "$root/sys/fs/cgroup"
else
  mount -t tmpfs -o mode=755 tmpfs "$root/sys/fs/cgroup"
  for group in $("$cgroup" folders "$id"); do bind "$group" "$root${group%/*/*}"; done
  find /sys/fs/cgroup -maxdepth 1 -type l -exec cp -a -t "$root/sys/fs/cgroup" {} +
  mount -o remount,ro "$root/sys/fs/cgroup"
  options=(systemd.unified_cgroup_hierarchy=0 SYSTEMD_CGROUP_ENABLE_LEGACY_FORCE=1)
fi

cd "$root"
echo "$hostname" >/proc/sys/kernel/hostname
pivot_root . mnt
export PATH=/usr/sbin:/usr/bin
umount --lazy /mnt
mount --make-rshared /
echo "$pid" >&3
exec /usr/lib/lab/confined /usr/lib/systemd/systemd "${options[@]}" 3>&-
