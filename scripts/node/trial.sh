# shellcheck shell=bash disable=SC2154 # the variables are from lib.sh
# A change that can be taken back: when it fails or, after a power cut, by renew.sh or the next trial.

# Usage: begin_trial FILE... Keeps a copy of those that exist.
begin_trial() {
  local file
  undo_trial
  rm -rf "$trial.new"
  mkdir "$trial.new"
  for file; do [[ ! -s $file ]] || put "$trial.new$file" <"$file"; done
  sync -f "$state"
  mv "$trial.new" "$trial"
  sync "$state"
}

# Usage: on_trial FILE. Whether it has changed since.
on_trial() { [[ -e $trial$1 ]] && ! cmp -s "$trial$1" "$1"; }

end_trial() {
  sync -f /etc/kubernetes "$state"
  # In one step, since half of the copies would be no way back.
  mv "$trial" "$trial.new"
  sync "$state"
  rm -rf "$trial.new"
}

undo_trial() {
  local file changed=
  [[ -d $trial ]] || return 0
  while read -r file; do
    on_trial "$file" || continue
    put "$file" <"$trial$file"
    changed=yes
  done < <(find "$trial" -type f -printf '/%P\n')
  end_trial
  [[ ! $changed ]] || systemctl restart kubelet
}
