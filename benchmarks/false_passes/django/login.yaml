steps:
  - open: /admin/login/
  - fill: Username
    value: admin
  - fill: Password
    value: plum-orchard-42
  - click: button "Log in"
  - expect: heading "Site administration"
