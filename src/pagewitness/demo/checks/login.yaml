vars:
  password: ${env.DEMO_PASSWORD}
steps:
  - open: /login
  - fill: Email
    value: admin@example.test
  - fill: Password
    value: ${password}
  - click: button "Log in"
  - expect: heading "Users"
