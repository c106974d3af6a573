# shellcheck shell=bash
# The upstream chart passes cp a flag that busybox lacks.
programs /usr/bin/{git,ssh,tini,cp} /usr/lib/git-core/git-remote-http
ln -s git-remote-http usr/lib/git-core/git-remote-https
ln -s /usr/bin/git usr/lib/git-core/git

# The one program picks its job by the name that it is run under.
for name in server repo-server cmp-server commit-server application-controller applicationset-controller \
  notifications dex k8s-auth; do
  ln -s argocd "usr/local/bin/argocd-$name"
done

mkdir -p app/config/{ssh,tls,gpg/{source,keys}} home/argocd etc/ssh usr/share/git-core/templates
chown 999:999 home/argocd app/config/gpg/keys
ln -s /app/config/ssh/ssh_known_hosts etc/ssh/
