#!/usr/bin/env bash
# Installs or upgrades Handgate. The running release is stopped only once the new one is whole.
set -euo pipefail
# shellcheck source=install/places.sh
source "$(dirname "$0")/places.sh"

install_packages() {
    local packages=(python3-venv python3-picamera2 i2c-tools fonts-unifont libfribidi0)
    [[ $(dpkg --print-architecture) == *64 ]] || fail "this needs the 64-bit Raspberry Pi OS"
    if [[ $(dpkg-query -W -f '${Status}\n' "${packages[@]}" 2>&1 | grep -cv 'ok installed$') != 0 ]]; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${packages[@]}"
    fi
}

# A release is named for its source and its Python, so a second run finds it built.
release_name() {
    cd "$source"
    {
        /usr/bin/python3 -c 'import sys; print(sys.version_info[:2])'
        find appliance pyproject.toml -type f -not -path '*/__pycache__/*' -print0 | sort -z | xargs -0 sha256sum
    } | sha256sum | cut -c1-12
}

stop_units() {
    systemctl stop 'handgate*.service'  # whichever of them there are
}

build_release() {
    [[ -e $release/whole ]] && "$release/bin/python" -c 'import picamera2' && return
    [[ $release -ef $prefix/current ]] && stop_units
    rm -rf "$release"
    # picamera2 is apt's, because it must match libcamera.
    /usr/bin/python3 -m venv --system-site-packages "$release"
    "$release/bin/pip" install --quiet --no-cache-dir --prefer-binary "${source}[pi]"
    "$release/bin/python" -c 'import picamera2' || fail "picamera2 does not load beside its libraries"
    env -u NUMBA_CACHE_DIR "$release/bin/handgate" compile
    sync --file-system "$release"
    touch "$release/whole"
}

configure_system() {
    local file
    for file in "${!copies[@]}"; do
        install -D --compare --mode 644 "$source/$file" "${copies[$file]}"
    done
    systemd-sysusers handgate.conf
    install -d --mode 700 --owner handgate --group handgate $home
    chown -R --no-dereference handgate: $home
    udevadm control --reload
    udevadm trigger --settle --subsystem-match={gpio,pwm,i2c-dev,spidev,dma_heap}
    systemctl daemon-reload
}

configure_boot() {
    [[ -e $boot/config.txt ]] || return 0
    if ! cmp --silent "$source/install/handgate.txt" $boot/handgate.txt; then
        cp "$source/install/handgate.txt" $boot
        must_reboot=yes
    fi
    if ! grep --quiet --line-regexp "$include" $boot/config.txt; then
        printf '\n[all]\n%s\n' "$include" >>$boot/config.txt
        must_reboot=yes
    fi
    # Without the memory controller, nothing keeps the console's pictures out of swap.
    if [[ -e $boot/cmdline.txt ]] && ! grep --quiet 'cgroup_enable=memory' $boot/cmdline.txt; then
        sed --in-place '1s/[[:space:]]*$/ cgroup_enable=memory/' $boot/cmdline.txt
        must_reboot=yes
    fi
    sync --file-system $boot
}

switch_release() {
    stop_units
    ln --symbolic --force --no-dereference "$release" $prefix/current
    ln --symbolic --force $prefix/current/bin/handgate $command
    systemctl enable --quiet handgate.service handgate-links.service
    [[ $had_console ]] || systemctl enable --quiet handgate-console.service  # it may have been disabled
    find $prefix/releases -mindepth 1 -maxdepth 1 -not -path "$release" -exec rm -rf {} +
}

must_reboot=
had_console=
[[ -e $prefix/current && -e ${copies[systemd/handgate-console.service]} ]] && had_console=yes
release=$prefix/releases/$(release_name)
install_packages
build_release
configure_system
configure_boot
switch_release
if [[ ! -e $home/wiring.toml && -t 0 ]]; then
    $command setup --home $home
fi

echo "Handgate is installed."
[[ $must_reboot ]] && echo "Reboot now, for its boot configuration: sudo reboot"
if [[ ! -e $home/wiring.toml ]]; then
    echo "Then: sudo handgate setup"
    exit
fi
is_calibrated=
grep --quiet '^\[exposure\]' $home/rig.toml && is_calibrated=yes
# Uncalibrated, it still serves exits, alarms and cards, and the console calibrates through it.
if [[ $is_calibrated || ! $must_reboot ]]; then
    systemctl start handgate.service || fail "it does not start: 'sudo handgate doctor' says why"
    if [[ $(systemctl show --value --property StatusText handgate.service) == "out of order"* ]]; then
        fail "it is out of order: 'sudo handgate doctor' says why"
    fi
fi
[[ $is_calibrated ]] || echo "Then: sudo handgate calibrate"
