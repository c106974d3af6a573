#!/bin/bash
# Makes a fresh machine ready for kubeadm. cloud-init runs it, and prepare.sh runs it again if that did not finish.
# Usage: install.sh ROLE KUBELET_VERSION PACKAGES_URL IMAGE_MIRROR_OR_EMPTY [KUBEADM_VERSION]
# With an empty KUBELET_VERSION it fetches only kubeadm and its images, and leaves alone what runs.
set -euo pipefail
role=$1 kubelet=$2 packages=$3 images=$4 version=${5:-$2}
marker=/var/lib/kubeadm-aws/installed
base=/var/lib/kubeadm-aws/containerd-base.toml
export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1

[[ $(cat "$marker" 2>/dev/null) != "$*" ]] || exit 0

# Mirrors fail now and then, and at first boot the image's own updates hold apt's locks.
retry() {
  local pause
  for pause in 2 4 8 16; do
    "$@" && return
    echo "Trying again in $pause s: $*" >&2
    sleep "$pause"
  done
  "$@"
}

# Not for kubeadm, which would copy it into the pods of the control plane.
mapfile -t proxy < <(cat /etc/kubeadm-aws-proxy 2>/dev/null)
curl() { env "${proxy[@]}" curl "$@"; }
apt=(env "${proxy[@]}" timeout 600 apt-get -q -o DPkg::Lock::Timeout=300 -o Acquire::Retries=2)

apt_install() {
  # Mends an installation that a power cut interrupted.
  dpkg --force-confold --configure -a || true
  refresh_sources &&
    "${apt[@]}" install -y --no-install-recommends --allow-downgrades --allow-change-held-packages \
      -o Dpkg::Options::=--force-confold "$@"
}

put() {
  mkdir -p "${1%/*}"
  cat >"$1"
}

kernel() {
  printf '%s\n' overlay br_netfilter | put /etc/modules-load.d/kubernetes.conf
  modprobe overlay
  modprobe br_netfilter
  printf '%s = 1\n' net.ipv4.ip_forward net.bridge.bridge-nf-call-ip{,6}tables | put /etc/sysctl.d/90-kubernetes.conf
  sysctl -q -p /etc/sysctl.d/90-kubernetes.conf
  swapoff -a
  [[ ! -f /etc/fstab ]] || sed -i -E '/^[^#].*\sswap\s/s/^/#/' /etc/fstab
  # systemd would give flannel's device a new MAC address after flannel has published the first.
  printf '%s\n' '[Match]' 'OriginalName=flannel*' '[Link]' 'MACAddressPolicy=none' |
    put /etc/systemd/network/10-flannel.link
}

repository() { echo "$packages/core:/stable:/v$1/deb/"; }

# Usage: fetch_keys MINOR. Prints its key after those of any later minors, newest first. One key signs them all, but an
# ended minor may keep a copy that has expired. gpgv goes by the first copy, and sqv merges them.
fetch_keys() {
  local later own block='/^-----BEGIN PGP PUBLIC/,/^-----END PGP PUBLIC/p'
  own=$(curl -fsSL --max-time 60 "$(repository "$1")Release.key" | sed -n "$block") || return
  [[ $own ]] || { echo "$(repository "$1")Release.key is not a key." >&2 && return 1; }
  for later in {8..1}; do
    curl -fsL --max-time 10 -w '\n' "$(repository "${1%.*}.$((${1#*.} + later))")Release.key" | sed -n "$block" || true
  done
  echo "$own"
}

# Usage: explain_refusal APT_OUTPUT
explain_refusal() {
  local cause
  case $(grep -F "$packages/" <<<"$1") in
  *EXPKEYSIG* | *'Expired on'* | *'not live'*) cause="its key has expired, and no later minor version there has a renewed one" ;;
  *'Packet v3'* | *'not considered secure'* | *'weak algorithm'* | *'weak digest'*)
    cause="its signature is of an old kind that this system no longer accepts"
    ;;
  *NO_PUBKEY* | *'Missing key'*) cause="it is not signed by the key that it offers" ;;
  *) return ;;
  esac
  echo "apt refuses the repository at $packages: $cause. Set mirrors.packages to one that is signed anew." >&2
}

refresh_sources() {
  local minor key text sources=()
  for minor in $(printf '%s\n' "${version%.*}" "${kubelet%.*}" | sort -u); do
    key=/etc/apt/keyrings/kubernetes-$minor.asc
    text=$(fetch_keys "$minor") || return
    put "$key" <<<"$text"
    chmod 644 "$key"
    sources+=("deb [signed-by=$key] $(repository "$minor") /")
  done
  printf '%s\n' "${sources[@]}" | put /etc/apt/sources.list.d/kubernetes.list
  text=$("${apt[@]}" update --error-on=any 2>&1) && return
  echo "$text" >&2
  explain_refusal "$text"
  return 1
}

software() {
  local wanted=("kubeadm=$version-*")
  [[ ! $kubelet ]] || wanted+=(containerd iptables jq {kubelet,kubectl}"=$kubelet-*")
  python3 -c 'import tomllib' 2>/dev/null || wanted+=(python3-tomli)
  retry apt_install "${wanted[@]}"
  retry apt-mark hold kubelet kubeadm kubectl
}

# Usage: merge_settings BASE PAUSE_IMAGE. Writes ours on top of the image's own, unless they come to what is there.
# Version 2 is the one format that containerd 1.7 and 2 both read. Version 1 has short names for the plugins.
# In containerd 1.7, an imported file would take the place of all of the CRI's settings, so it is merged.
# Beside a config_path, containerd refuses a registry's mirrors and TLS settings.
merge_settings() {
  python3 - "$@" <<'END'
import glob, json, os, sys
toml = __import__("tomllib" if sys.version_info >= (3, 11) else "tomli")
path, old = "/etc/containerd/config.toml", "io.containerd.grpc.v1.cri"
def read(file):
    return toml.load(open(file, "rb"))
def merge(base, over):
    for key, value in over.items():
        base[key] = merge(base.get(key, {}), value) if isinstance(value, dict) else value
    return base
def text(value):
    if isinstance(value, dict):
        return "{%s}" % ", ".join(f"{text(key)} = {text(inner)}" for key, inner in value.items())
    return "[%s]" % ", ".join(map(text, value)) if isinstance(value, list) else json.dumps(value, ensure_ascii=False)
def lines(table, names):
    yield from (f"{text(key)} = {text(value)}\n" for key, value in table.items() if not isinstance(value, dict))
    for key, value in table.items():
        if isinstance(value, dict):
            yield "[%s]\n" % ".".join(map(text, names + [key]))
            yield from lines(value, names + [key])
config = read(sys.argv[1])
version = config["version"] = max(config.get("version", 2), 2)
plugins = config["plugins"] = {{"cri": old}.get(name, name): own for name, own in config.get("plugins", {}).items() if "." in name or name == "cri"}
if "disabled_plugins" in config:
    config["disabled_plugins"] = [name for name in config["disabled_plugins"] if "." in name and ".cri" not in name]
if version == 2:
    for pattern in config.pop("imports", []):
        for file in sorted(glob.glob(os.path.join("/etc/containerd", pattern))):
            if read(file).get("version") == 3:
                config.setdefault("imports", []).append(file)
            elif file != path:
                merge(config, {**read(file), "version": 2})
images, pods = (plugins.setdefault(old if version == 2 else "io.containerd.cri.v1." + part, {}) for part in ("images", "runtime"))
merge(images, {"sandbox_image": sys.argv[2]} if version == 2 else {"pinned_images": {"sandbox": sys.argv[2]}})
merge(images, {"registry": {"config_path": "/etc/containerd/certs.d"}})["registry"].pop("mirrors", None)
for own in images["registry"].get("configs", {}).values():
    own.pop("tls", None)
merge(pods, {"cni": {"bin_dir": "/opt/cni/bin"}, "containerd": {"runtimes": {"runc": {"runtime_type": "io.containerd.runc.v2"}}}})
pods["cni"].pop("bin_dirs", None)
for runtime in pods["containerd"]["runtimes"].values():
    if runtime.get("runtime_type") == "io.containerd.runc.v2":
        merge(runtime, {"options": {"SystemdCgroup": True}})
try:
    same = read(path) == config
except (OSError, ValueError):
    same = False
if not same:
    open(path, "w").writelines(lines(config, []))
END
}

# The image's own settings, as they were before any package of ours. A machine of an earlier release has lost them.
keep_settings() {
  [[ ! -e $base ]] || return 0
  if [[ -e $marker ]]; then : >"$base"; else { cat /etc/containerd/config.toml 2>/dev/null || true; } | put "$base"; fi
}

runtime() {
  local before
  before=$(cat /etc/containerd/config.toml 2>/dev/null || true)
  mkdir -p /etc/containerd
  merge_settings "$base" "$(kubeadm config images list --kubernetes-version "$version" | grep /pause:)"
  rm -f /etc/containerd/certs.d/_default/hosts.toml
  if [[ $images ]]; then
    printf '[host."%s"]\n  capabilities = ["pull", "resolve"]\n' "$images" |
      put /etc/containerd/certs.d/_default/hosts.toml
  fi
  systemctl enable --quiet containerd
  # Not needlessly, since pods may be running.
  if [[ $before != "$(cat /etc/containerd/config.toml)" || ! -e /etc/kubernetes/kubelet.conf ]]; then
    systemctl restart containerd
  fi
  systemctl start containerd
}

# Half of an installation matches no arguments. The file stays, or cloud-init would install its own version again.
[[ ! -e $marker ]] || { : >"$marker" && sync "$marker"; }
keep_settings
[[ ! -d /usr/local/share/ca-certificates/kubeadm-aws ]] || update-ca-certificates
if ((${#proxy[@]} > 0)); then
  systemctl daemon-reload
  systemctl try-restart '*amazon-ssm-agent*'
fi
kernel
software
[[ ! $kubelet ]] || runtime
if [[ $role == control-plane ]]; then
  retry timeout 600 kubeadm config images pull --kubernetes-version "$version"
fi
# The marker must not reach the disk before the rest does.
sync -f /
echo "$*" | put "$marker"
