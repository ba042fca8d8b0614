name: A wrong password is turned down
steps:
  - open: /login
  - fill: Email
    value: admin@example.test
  - fill: Password
    value: guess-${unique}
  - click: button "Log in"
  - expect_request: POST /api/login 401
  - expect: Wrong email or password.
