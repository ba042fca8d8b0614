name: A new group is listed
login: login.yaml
setup:
  - request: POST /reset/
steps:
  - open: /admin/auth/group/add/
  - fill: textbox "Name"
    value: Team ${unique}
  - click: button "Save"
  - expect: row "Team ${unique}"
