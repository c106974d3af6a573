# Lets `pulumi package add` run plugin.cjs, which loads the sources by itself.
runtime:
  name: nodejs
  options:
    packagemanager: npm
    typescript: false
