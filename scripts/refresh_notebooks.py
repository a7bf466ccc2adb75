"""What `python run.py refresh` runs."""

from lfd_teach.refresh import main

if __name__ == "__main__":
    main()
