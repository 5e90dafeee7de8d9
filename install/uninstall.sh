#!/usr/bin/env bash
# Removes Handgate, but not its people and journal, nor the user who owns them.
set -euo pipefail
# shellcheck source=install/places.sh
source "$(dirname "$0")/places.sh"

for unit in handgate{,-console,-links}.service; do
    if [[ -e ${copies[systemd/$unit]} ]]; then
        systemctl disable --quiet --now "$unit"
    fi
done
rm -rf "${copies[@]}" $command $prefix /var/cache/handgate
if [[ -e $boot/config.txt ]]; then
    sed --in-place "/^$include\$/d" $boot/config.txt
    rm -f $boot/handgate.txt
fi
udevadm control --reload
systemctl daemon-reload
echo "Handgate is removed. Its people and journal are still in $home."
