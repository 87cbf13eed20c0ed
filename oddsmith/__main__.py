from oddsmith._cli import main

main()
