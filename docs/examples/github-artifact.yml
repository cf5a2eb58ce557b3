# For runners that cannot reach the portal, which pulls with `--artifacts 'plans*'`.
# Whoever can read the repository can download the plan, and the secrets in it.
name: Terraform plan

on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read
  id-token: write

jobs:
  plan:
    if: github.event_name == 'schedule' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    env:
      PURPOSE: ${{ github.event_name == 'schedule' && 'drift-check' || 'change' }}
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.PLAN_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}
      - name: Plan
        run: |
          mkdir plans
          terraform -chdir=infra init -input=false
          terraform -chdir=infra plan -input=false -lock=false -out=tfplan
          terraform -chdir=infra show -json tfplan > plans/app.json
          jq -n '{workspace: "prod/app", purpose: env.PURPOSE}' > plans/app.manifest.json
      - uses: actions/upload-artifact@v4
        with:
          name: plans
          path: plans
          retention-days: 1
