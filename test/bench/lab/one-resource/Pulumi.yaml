name: one-resource
runtime: nodejs
