# Applies the default branch. The runner's address is let in only while Pulumi runs.
name: Up

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  id-token: write

# --take-over counts on this: a lock that an earlier run of this workflow holds is then that of a dead one.
concurrency:
  group: up-${{ vars.STACK }}
  cancel-in-progress: false

jobs:
  up:
    if: vars.STACK != ''
    environment: deploy
    runs-on: ubuntu-24.04
    env:
      STACK: ${{ vars.STACK }}
      PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
      ADDRESS_URL: https://checkip.amazonaws.com
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
          # The newest commit, so that a late or repeated run takes nothing back.
          ref: ${{ github.ref }}
          persist-credentials: false
      - uses: actions/setup-node@48b55a011bda9f5d6aeb4c2d9c7362e8dae4041e # v6.4.0
        with:
          node-version: 22
      - uses: azure/setup-helm@9bc31f4ebc9c6b171d7bfbaa5d006ae7abdb4310 # v5.0.1
        with:
          version: v3.19.0
      - uses: pulumi/actions@8e5e406f4007fca908480587cb9893c07090f58d # v7.0.0
      - run: npm ci --ignore-scripts
      - uses: aws-actions/configure-aws-credentials@e6de054238d6b7531b4efff3b6587d9aade6a06c # v6.2.3
        with:
          role-to-assume: ${{ vars.AWS_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}
          role-duration-seconds: 7200
      - id: up
        # Short of the credentials' two hours, so that they still serve to close.
        timeout-minutes: 105
        # With exec and bash, no shell stands between a cancellation and the command.
        run: exec npm run --script-shell=bash cluster -- up --stack "$STACK" --address-url "$ADDRESS_URL" --take-over
      - id: close
        # GitHub kills a cancelled step within seconds, before it can close.
        if: always() && (steps.up.outcome == 'failure' || steps.up.outcome == 'cancelled')
        timeout-minutes: 10
        run: npm run cluster -- close --stack "$STACK" --take-over
