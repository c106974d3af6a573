# shellcheck shell=bash
# What the driver runs to format, grow and mount a volume, and the path of the chart's pre-stop hook.
programs /usr/bin/{mount,umount,lsblk} /usr/sbin/{blkid,blockdev,fsck,fsck.ext4,mkfs.ext4,dumpe2fs,resize2fs}
copy /etc/mke2fs.conf
ln -s /usr/local/bin/aws-ebs-csi-driver usr/bin/
