# Copy into .gitlab-ci.yml. It checks schemas/ in each merge request, and registers it from the
# default branch. Set these CI/CD variables:
#
#   COMPOUND_IMAGE            an image that you have built from compound's Dockerfile
#   COMPOUND_REGISTRY         the registry's URL
#   COMPOUND_READ_TOKEN       a key that may read the subjects; masked
#   COMPOUND_REGISTER_TOKEN   one that may register; masked and protected
.compound:
  image:
    name: $COMPOUND_IMAGE
    entrypoint: [""]

check-schemas:
  extends: .compound
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      changes: ["schemas/**/*"]
  variables:
    COMPOUND_TOKEN: $COMPOUND_READ_TOKEN
  script:
    - compound check schemas --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --report junit=schemas.xml
  artifacts:
    when: always
    reports:
      junit: schemas.xml

register-schemas:
  extends: .compound
  stage: deploy
  resource_group: schema-registry
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      changes: ["schemas/**/*"]
  variables:
    COMPOUND_TOKEN: $COMPOUND_REGISTER_TOKEN
  script:
    - compound register schemas
