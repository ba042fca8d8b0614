name: Logging out ends the session
login: login.yaml
steps:
  - click: button "Log out"
  - expect: heading "Logged out"
  - open: /admin/
  - expect_url: /admin/login/
