# The server's repos.yaml, so that a pull request cannot take the gate out.
# Give the server TFPORTAL_URL and TFPORTAL_TOKEN: Atlantis has no OIDC token.
repos:
  - id: /.*/
    workflow: reviewed

workflows:
  reviewed:
    plan:
      steps:
        - init
        - plan
        - run: terraform show -json "$PLANFILE" > "$SHOWFILE"
        - run: tfportal submit "$SHOWFILE"
    apply:
      steps:
        - run: tfportal gate "$SHOWFILE"
        # One step, since Atlantis runs none after a step that failed.
        - run: |
            code=0
            terraform apply -no-color "$PLANFILE" > "$PLANFILE.log" 2>&1 || code=$?
            cat "$PLANFILE.log"
            tfportal report "$PLANFILE.log" --plan "$SHOWFILE" --exit-code "$code"
            exit "$code"
