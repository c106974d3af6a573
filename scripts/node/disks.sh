#!/bin/bash
# Gives containerd and etcd the disks that the machine was launched with, before it joins. Input: {disks?}.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"

# Usage: blank_disk GB. NVMe names the disks in any order, so their size tells them apart.
blank_disk() {
  local device
  for device in /dev/xvd[fg] /dev/nvme*n1; do
    [[ -b $device && $(blockdev --getsize64 "$device") == $(($1 << 30)) ]] || continue
    ! grep -qs 'Instance Storage' "/sys/block/${device##*/}/device/model" || continue
    blkid --probe "$device" >/dev/null || { echo "$device" && return; }
  done
  return 1
}

# Usage: labelled_disk LABEL
labelled_disk() { blkid --cache-file /dev/null --output device --match-token "LABEL=$1" /dev/xvd[fg] /dev/nvme*n1; }

# Usage: use_disk PROGRAM GB
use_disk() {
  local device label=aws-$1 folder=/var/lib/$1 staging=/run/kubeadm-aws.disk
  if ! device=$(labelled_disk "$label"); then
    device=$(await 60 "a blank disk of $2 GB for $1" blank_disk "$2")
    mkfs.ext4 -q -L "$label" "$device" >&2
  fi
  [[ $(stat -c %d "$folder" 2>/dev/null) != $(stat -c %r "$device") ]] || return 0
  systemctl stop containerd
  if ! grep -qs "^LABEL=$label " /etc/fstab; then
    install -d -m 700 "$folder" "$staging"
    mountpoint -q "$staging" || mount "$device" "$staging"
    # kubeadm wants etcd's folder empty.
    rm -rf "$staging/lost+found"
    cp --archive "$folder/." "$staging"
    umount "$staging"
    # Without the disk the machine still boots and takes SSH, but runs no pod, and so no empty etcd member.
    echo "LABEL=$label $folder ext4 nofail,x-systemd.required-by=containerd.service,x-systemd.before=containerd.service 0 2" >>/etc/fstab
    sync /etc/fstab
  fi
  mount "$device" "$folder"
  systemctl daemon-reload
  systemctl start containerd
}

while read -r program gb; do use_disk "$program" "$gb" </dev/null; done < <(field '.disks[]? | "\(.holds) \(.gb)"')
