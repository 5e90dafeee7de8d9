# shellcheck shell=bash disable=SC2034
# Where everything goes, for install.sh and uninstall.sh.
source=$(cd "$(dirname "$0")/.." && pwd)
prefix=/opt/handgate
home=/var/lib/handgate
command=/usr/local/bin/handgate
boot=/boot/firmware
include='include handgate.txt'
declare -A copies=(
    [systemd/handgate.service]=/etc/systemd/system/handgate.service
    [systemd/handgate-console.service]=/etc/systemd/system/handgate-console.service
    [systemd/handgate-links.service]=/etc/systemd/system/handgate-links.service
    [systemd/sysusers.conf]=/etc/sysusers.d/handgate.conf
    [systemd/system.conf]=/etc/systemd/system.conf.d/handgate.conf
    [systemd/journald.conf]=/etc/systemd/journald.conf.d/handgate.conf
    [udev/70-handgate.rules]=/etc/udev/rules.d/70-handgate.rules
)

fail() {
    echo "handgate: $*" >&2
    exit 1
}

((EUID == 0)) || fail "run this with sudo"
[[ -d /run/systemd/system ]] || fail "this needs Raspberry Pi OS, or another Debian that runs systemd"
umask 022
