#!/bin/bash
# Has a kubelet whose Node was deleted register it again. The new Node gets another pod range, so the old bridge goes.
# shellcheck source=scripts/node/lib.sh
. "${0%/*}/lib.sh"

# Without this file no pod gets an address, until flanneld has started again and written the new range.
rm -f /run/flannel/subnet.env
ip link delete cni0 2>/dev/null || true
systemctl restart kubelet
