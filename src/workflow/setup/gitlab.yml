pansa:
  image: debian:stable
  script:
    - |
      apt-get update -qq && apt-get install -y -qq --no-install-recommends @PACKAGES@
      chmod +x .pansa/pansa
      # On a kernel without Landlock, this is what keeps a solution from the tests.
      chmod 700 .
      .pansa/pansa check @SOLUTION@ -p @PROBLEM@ --feedback student --color always --report junit=pansa.xml
  artifacts:
    when: always
    reports:
      junit: pansa.xml
