name: Logging out ends the session
login: login.yaml
steps:
  - click: button "Log out"
  - expect_url: /login
  - open: /users
  - expect_url: /login
