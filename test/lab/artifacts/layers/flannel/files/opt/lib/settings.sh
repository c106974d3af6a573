# shellcheck shell=bash
# Reads flanneld's arguments into `option` and its net-conf.json into `conf`.
declare -gA option=(
  [ip-masq]=false [kube-subnet-mgr]=false [iptables-forward-rules]=true [set-node-network-unavailable]=true
  [iface]='' [iface-regex]='' [iface-can-reach]='' [public-ip]='' [healthz-ip]=0.0.0.0 [healthz-port]=0 [v]=0
  [kube-annotation-prefix]=flannel.alpha.coreos.com
  [net-config-path]=/etc/kube-flannel/net-conf.json [subnet-file]=/run/flannel/subnet.env
)
declare -gA conf

read_arguments() {
  local name value
  while (($#)); do
    [[ $1 =~ ^--?([^=]+)(=(.*))?$ ]] || die "unexpected argument: $1"
    name=${BASH_REMATCH[1]} value=${BASH_REMATCH[3]}
    [[ -v option[$name] ]] || die "this stand-in does not know the flag --$name"
    if [[ -z ${BASH_REMATCH[2]} ]]; then
      case ${option[$name]} in
      true | false) value=true ;;
      *) value=${2?--$name needs a value} && shift ;;
      esac
    fi
    case $name in
    iface | iface-regex) option[$name]+=" $value" ;;
    *) option[$name]=$value ;;
    esac
    shift
  done
  [[ ${option[kube-subnet-mgr]} == true ]] || die "without --kube-subnet-mgr, flanneld needs an etcd of its own"
}

read_net_conf() {
  local fields network backend vni port mtu nftables
  fields=$(jq -r '[.Network // "none", (.Backend | .Type // "udp", .VNI // 1, .Port // 8472, .MTU // 0),
    .EnableNFTables // false] | @tsv' "${option[net-config-path]}")
  read -r network backend vni port mtu nftables <<<"$fields"
  [[ $network =~ ^([0-9]+\.){3}[0-9]+/[0-9]+$ ]] || die "Network is not an IPv4 range: $network"
  [[ $backend == vxlan ]] || die "this stand-in has only the vxlan backend, not $backend"
  [[ $nftables == true || -e /proc/sys/net/bridge/bridge-nf-call-iptables ]] || die "br_netfilter is not loaded"
  # The other modules read it.
  # shellcheck disable=SC2034
  conf=([network]=$network [vni]=$vni [port]=$port [mtu]=$mtu [device]=flannel.$vni)
}

as_number() {
  local a b c d
  IFS=./ read -r a b c d _ <<<"$1"
  echo $((a << 24 | b << 16 | c << 8 | d))
}

# contains OUTER_RANGE INNER_RANGE
contains() {
  local host_bits=$((32 - ${1#*/}))
  ((${2#*/} >= ${1#*/} && $(as_number "$1") >> host_bits == $(as_number "$2") >> host_bits))
}
