from lfd_teach.cli import main

raise SystemExit(main())
