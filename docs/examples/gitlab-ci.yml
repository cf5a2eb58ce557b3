# .gitlab-ci.yml
# Set the CI/CD variables TFPORTAL_URL, PLAN_ROLE_ARN, APPLY_ROLE_ARN, AWS_REGION and TOOLS_IMAGE,
# an image with bash that holds both programs. Add a nightly schedule on the default branch.
variables:
  TF_IN_AUTOMATION: "1"
  TF_INPUT: "0"

.terraform:
  image: $TOOLS_IMAGE
  id_tokens:
    TFPORTAL_ID_TOKEN:
      aud: $TFPORTAL_URL
    AWS_ID_TOKEN:
      aud: sts.amazonaws.com
  variables:
    AWS_ROLE_ARN: $PLAN_ROLE_ARN
    AWS_WEB_IDENTITY_TOKEN_FILE: /tmp/aws-id-token
  before_script:
    - set -o pipefail
    - printf %s "$AWS_ID_TOKEN" > "$AWS_WEB_IDENTITY_TOKEN_FILE"
    - cd infra
    - terraform init

plan:
  extends: .terraform
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      variables:
        PURPOSE: change
    - if: $CI_PIPELINE_SOURCE == "schedule"
      variables:
        PURPOSE: drift-check
  script:
    - |
      code=0
      terraform plan -lock=false -out=tfplan || code=$?
      terraform show -json tfplan > plan.json
      tfportal submit plan.json --purpose "$PURPOSE" --exit-code "$code"
      exit "$code"

apply:
  extends: .terraform
  stage: deploy
  environment: production
  resource_group: terraform-apply
  # The ID tokens last as long.
  timeout: 2h
  variables:
    AWS_ROLE_ARN: $APPLY_ROLE_ARN
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - terraform plan -out=tfplan
    - terraform show -json tfplan > plan.json
    - tfportal gate plan.json --wait --timeout 1800
    - |
      code=0
      terraform apply -no-color tfplan 2>&1 | tee apply.log || code=$?
      tfportal report apply.log --plan plan.json --exit-code "$code"
      exit "$code"
