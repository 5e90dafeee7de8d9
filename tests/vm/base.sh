#!/usr/bin/env bash
# Makes a bare Debian Trixie in FOLDER/base. The guest has no network, so all that the installer
# will ask of apt and pip waits in repositories inside it.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
project=$here/../..
root=$1/base
tools=$1/tools
offline=$root/srv/offline
rm -rf "$root" "$tools"

bootstrap() {
    mmdebstrap --quiet --variant=minbase --include="$2" trixie "$1"
}
pip() {
    "$project/.venv/bin/pip" --quiet "$@"
}

bootstrap "$root" systemd,systemd-sysv,udev,dbus,kmod,make,sudo,procps,python3-pytest,linux-image-amd64
kernel=$(basename "$root"/lib/modules/*)
bootstrap "$tools" "linux-headers-$kernel,linux-source-6.12,make,xz-utils,apt-utils,swig,gcc,python3-dev,python3-pip,python3-setuptools"

# Debian builds no gpio-sim, so it and its interrupt controller become modules of our own.
mkdir "$tools/modules"
tar -C "$tools/modules" --strip-components 3 --wildcards -xf "$tools"/usr/src/linux-source-*.tar.xz \
    '*/drivers/gpio/gpio-sim.c' '*/kernel/irq/irq_sim.c'
sed -i 's/handle_simple_irq(irq_to_desc(irqnum))/generic_handle_irq(irqnum)/' "$tools/modules/irq_sim.c"
printf '#include <linux/module.h>\nMODULE_LICENSE("GPL");\n' >>"$tools/modules/irq_sim.c"
# As on a Pi, a line that is let go keeps its level. Unchanged, gpio-sim would hide a stuck relay.
sed -i '/^static void gpio_sim_free/,/^}/{/__assign_bit(offset, chip->value_map/,/;/d}' "$tools/modules/gpio-sim.c"
cp "$here/board-sim.c" "$tools/modules"
echo 'obj-m := irq_sim.o gpio-sim.o board-sim.o' >"$tools/modules/Makefile"
chroot "$tools" make --quiet -C "/lib/modules/$kernel/build" M=/modules modules
install -D -t "$root/lib/modules/$kernel/extra" "$tools"/modules/*.ko
chroot "$root" depmod "$kernel"

# Raspberry Pi OS packages picamera2 and rpi-lgpio, and Debian does not. These stand in for them.
mkdir -p "$tools/sources" "$offline/wheels" "$offline/debs/partial"
pip download --no-deps --no-binary lgpio,pidng --dest "$tools/sources" \
    picamera2 pidng videodev2 rpi-lgpio lgpio
chroot "$tools" env PYPI=1 CFLAGS='-std=gnu17 -w -fpermissive' sh -c \
    'pip install --quiet --root-user-action ignore --no-deps --no-build-isolation --no-index \
        --target /package/usr/lib/python3/dist-packages /sources/*'
site=$tools/package/usr/lib/python3/dist-packages
printf 'PixelFormat = PixelFormats = __import__("unittest.mock").mock.Mock()\n' >"$site/kms.py"
echo 'import virtual_camera' >>"$site/picamera2/__init__.py"
mkdir "$tools/package/DEBIAN"
cat >"$tools/package/DEBIAN/control" <<EOF
Package: python3-picamera2
Version: 1
Architecture: amd64
Maintainer: Handgate
Depends: python3-libcamera, libcamera-ipa, python3-numpy, python3-pil, python3-piexif, python3-prctl
Description: picamera2, for libcamera's virtual camera
EOF
chroot "$tools" dpkg-deb --build /package /picamera2.deb >/dev/null
cp "$tools/picamera2.deb" "$offline/debs"

# The virtual camera needs the libcamera in backports.
sed -n 's/ trixie main/ trixie-backports main/p' "$root/etc/apt/sources.list" >"$root/etc/apt/sources.list.d/backports.list"
printf 'Package: *libcamera*\nPin: release n=trixie-backports\nPin-Priority: 900\n' >"$root/etc/apt/preferences.d/libcamera"
chroot "$root" apt-get -qq update
chroot "$root" apt-get -qq install --download-only --no-install-recommends -o Dir::Cache::archives=/srv/offline/debs \
    /srv/offline/debs/picamera2.deb python3-venv i2c-tools fonts-unifont libfribidi0
cp -r "$offline/debs" "$tools"
chroot "$tools" sh -c 'cd /debs && apt-ftparchive packages .' >"$offline/debs/Packages"
rm -r "$root"/etc/apt/sources.list.d/* "$root"/var/lib/apt/lists/*
echo 'deb [trusted=yes] file:/srv/offline/debs ./' >"$root/etc/apt/sources.list"

pip download --python-version 3.13 --only-binary=:all: --dest "$offline/wheels" \
    --platform=manylinux{2014,_2_{17..41}}_x86_64 "${project}[pi]" hatchling
printf '[global]\nno-index = true\nfind-links = /srv/offline/wheels\n' >"$root/etc/pip.conf"
rm -rf "$tools"
touch "$root/made"
