from decodebench._command import main

main()
