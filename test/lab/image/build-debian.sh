#!/bin/bash
# usage: build-debian.sh DIR
# Makes DIR/rootfs, a Debian with what a cloud image has; DIR/repo, a flat apt repository of what it lacks; and
# DIR/programs, for the lab's own use: installing them on the host would start services.
set -euo pipefail
export OUT=$1

installed=systemd,systemd-sysv,dbus,openssh-server,sudo,cloud-init,python3,curl,openssl,ca-certificates
installed+=,kmod,procps,iproute2,unattended-upgrades,e2fsprogs
offered="containerd jq iptables conntrack nftables ethtool socat"

# apt works out what the packages need beyond what is installed.
download() {
  mkdir -p "$OUT/$1"
  echo "APT_CONFIG=\$MMDEBSTRAP_APT_CONFIG apt-get -qq install --download-only" \
    "-o Dir::Cache::Archives=\"\$OUT/$1\" -o APT::Sandbox::User=root $2"
}

# The mount namespace takes mmdebstrap's mounts with it if the build is killed.
unshare --mount mmdebstrap --mode=root --variant=minbase --include="$installed" \
  --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/'{doc,man,locale}'/*' \
  --customize-hook="$(download repo "$offered")" --customize-hook="$(download programs 'haproxy etcd-client')" \
  trixie "$OUT/rootfs"
rm -f "$OUT"/rootfs/etc/{ssh/ssh_host_*,hostname,resolv.conf,apt/sources.list,apt/sources.list.d/*}
: >"$OUT/rootfs/etc/machine-id"

for deb in "$OUT"/programs/*.deb; do
  dpkg-deb --extract "$deb" "$OUT/programs"
  rm "$deb"
done

# Every machine unpacks these as it boots, and xz would cost each of them many seconds.
cd "$OUT/repo"
rm -rf lock partial
for deb in *.deb; do
  dpkg-deb --raw-extract "$deb" unpacked
  rm "$deb"
  dpkg-deb -Znone --build unpacked "${deb//%3a/.}" >/dev/null
  rm -rf unpacked
done
apt-ftparchive packages . >Packages
apt-ftparchive release . >../Release
mv ../Release Release
