name: An edit changes that user, and no other
login: login.yaml
setup:
  - request: POST /reset/
steps:
  - open: /admin/auth/user/2/change/
  - fill: First name
    value: Grace
  - fill: Last name
    value: Hopper
  - fill: Email address
    value: ${unique}@example.test
  - check: Staff status
  - click: button "Save"
  - expect: row "grace"
    contains: ${unique}@example.test Grace Hopper
  - expect: img "True"
    in: row "grace"
  - expect: row "alan"
    contains: alan@nala.example.test
