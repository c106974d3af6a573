# Runs the pull request's code with the state's secrets, so the environment must require a review.
# comment.yml posts its report.
name: Preview

on: pull_request

permissions:
  contents: read
  id-token: write

concurrency:
  group: preview-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  preview:
    # GitHub gives a fork's run no OIDC token.
    if: vars.STACK != '' && github.event.pull_request.head.repo.full_name == github.repository
    environment: preview
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    env:
      STACK: ${{ vars.STACK }}
      PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
    steps:
      - uses: actions/checkout@9c091bb21b7c1c1d1991bb908d89e4e9dddfe3e0 # v7.0.0
        with:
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
      - id: preview
        # A refresh would need the Kubernetes API, which this address cannot reach.
        run: |
          export KUBEADM_AWS_REPORT="$RUNNER_TEMP/plan.md"
          pulumi preview --stack "$STACK" --diff --refresh=false --suppress-outputs --non-interactive
      - if: ${{ !cancelled() }}
        run: echo "The preview ended in $OUTCOME. This run's log has its findings and its diff." >> "$RUNNER_TEMP/plan.md"
        env:
          OUTCOME: ${{ steps.preview.outcome }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: plan
          path: ${{ runner.temp }}/plan.md
          overwrite: true
          retention-days: 1
