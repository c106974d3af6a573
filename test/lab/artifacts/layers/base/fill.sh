# shellcheck shell=bash
# Under every image: the C library, and a shell for the lab's wrappers. The shell is off the PATH, since
# the real control-plane images have none and the product must not come to rely on one.
mkdir -p usr/{bin,sbin,lib,lib64} etc lab tmp run var
chmod 1777 tmp
ln -s usr/{bin,sbin,lib,lib64} .
ln -s ../run var/run

mapfile -t needed < <(libraries /usr/bin/busybox)
extra=("$DEBIAN"/usr/lib/*/{libm.so.6,libresolv.so.2,libpthread.so.0,libdl.so.2})
copy "${needed[@]}" "${extra[@]#"$DEBIAN"}"
cp "$DEBIAN/usr/bin/busybox" lab/
for applet in sh awk mv sed sleep; do ln -s busybox "lab/$applet"; done
