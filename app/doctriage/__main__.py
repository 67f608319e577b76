from doctriage.cli import main

main()
