# A task card for the app of `pagewitness demo --serve`. Put its password in DEMO_PASSWORD.
name: An admin adds a user
goal: Give a new colleague access to the workspace
vars:
  email: ada-${unique}@example.test
  password: ${env.DEMO_PASSWORD}
constraints:
  - Do not change or delete other users
steps:
  - Log in as "admin@example.test" with the password ${password}
  - expect: heading "Users"
  - Try to add a user named "Ada" with the bad email "ada@"
  - expect: Enter a valid email address.
  - Correct the email to ${email}, and create the user
  - expect_request: POST /api/users 201
  - reload
  - expect: row "${email}"
  - Log out
acceptance:
  - expect_url: /login
  - open: /users
  - expect_url: /login
