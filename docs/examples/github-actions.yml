# .github/workflows/terraform.yml
# Set the repository variables below. TFPORTAL_PACKAGE is where pip finds your copy of the package.
name: Terraform

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read
  id-token: write

env:
  TFPORTAL_URL: ${{ vars.TFPORTAL_URL }}
  TFPORTAL_PACKAGE: ${{ vars.TFPORTAL_PACKAGE }}
  TF_IN_AUTOMATION: "1"
  TF_INPUT: "0"

defaults:
  run:
    shell: bash
    working-directory: infra

jobs:
  plan:
    # A fork's run gets no OIDC token.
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
      - run: pipx install "$TFPORTAL_PACKAGE"
      - run: terraform init
      - name: Plan and submit
        run: |
          code=0
          terraform plan -lock=false -out=tfplan || code=$?
          terraform show -json tfplan > plan.json
          tfportal submit plan.json --purpose "$PURPOSE" --exit-code "$code"
          exit "$code"

  apply:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    environment: production
    concurrency: terraform-apply
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false
      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.APPLY_ROLE_ARN }}
          aws-region: ${{ vars.AWS_REGION }}
      - run: pipx install "$TFPORTAL_PACKAGE"
      - run: terraform init
      - name: Plan
        run: |
          terraform plan -out=tfplan
          terraform show -json tfplan > plan.json
      # It inherits the pull request's approval if it is the same plan. The wait is short, so that
      # the role's one-hour session cannot end in the middle of the apply.
      - run: tfportal gate plan.json --wait --timeout 600
      - name: Apply
        id: apply
        run: |
          code=0
          terraform apply -no-color tfplan 2>&1 | tee apply.log || code=$?
          echo "code=$code" >> "$GITHUB_OUTPUT"
          exit "$code"
      - name: Report
        if: always() && steps.apply.outcome != 'skipped'
        env:
          CODE: ${{ steps.apply.outputs.code }}
        run: tfportal report apply.log --plan plan.json ${CODE:+--exit-code "$CODE"}
