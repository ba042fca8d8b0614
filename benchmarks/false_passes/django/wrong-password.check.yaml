name: A wrong password is turned down
steps:
  - open: /admin/login/
  - fill: Username
    value: admin
  - fill: Password
    value: guess-${unique}
  - click: button "Log in"
  - expect: Please enter the correct username and password*
