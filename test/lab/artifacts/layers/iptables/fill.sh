# shellcheck shell=bash
# The nft flavour, which is what the machines use.
programs /usr/sbin/{xtables-nft-multi,conntrack}
extensions=("$DEBIAN"/usr/lib/*/xtables/*.so)
copy "${extensions[@]#"$DEBIAN"}" /etc/protocols
for name in ip{,6}tables{,-save,-restore}; do ln -s xtables-nft-multi "usr/sbin/$name"; done
