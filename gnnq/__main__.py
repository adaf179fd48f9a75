from gnnq.cli import main

main()
