name: A new user is kept, with no rights
login: login.yaml
setup:
  - request: POST /reset/
steps:
  - open: /admin/auth/user/add/
  - fill: Username
    value: ${unique}
  - check: radio "Disabled"
  - click: button "Save"
  - expect: heading "${unique}"
  - expect: checkbox "Superuser status"
    state: unchecked
