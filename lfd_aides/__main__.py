from lfd_aides._cli import main

raise SystemExit(main())
