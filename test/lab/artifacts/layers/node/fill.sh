# shellcheck shell=bash
needed=("$DEBIAN"/usr/lib/*/{libstdc++.so.6,libgcc_s.so.1})
copy "${needed[@]#"$DEBIAN"}"
