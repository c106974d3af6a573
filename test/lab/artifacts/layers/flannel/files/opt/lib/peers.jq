# Reads a NodeList and then its watch events. Prints the other Nodes' tunnel ends, at first and whenever they change.
def tunnel_end:
  (.metadata.annotations // {}) as $notes
  | select(.metadata.name != $self and .spec.podCIDR and $notes["\($prefix)/backend-type"] == "vxlan")
  | {
      subnet: .spec.podCIDR,
      gateway: (.spec.podCIDR | split("/")[0]),
      address: ($notes["\($prefix)/public-ip"] // empty),
      mac: ($notes["\($prefix)/backend-data"] | fromjson? | .VtepMAC // empty)
    };

foreach inputs as $event ({};
  .before = .peers
  | if $event.kind == "NodeList" then .nodes = INDEX($event.items[]; .metadata.name)
    elif $event.type == "DELETED" then del(.nodes[$event.object.metadata.name])
    elif $event.type == "ADDED" or $event.type == "MODIFIED" then .nodes[$event.object.metadata.name] = $event.object
    end
  | .peers = [.nodes[] | tunnel_end];
  select(.peers != .before) | .peers
)
