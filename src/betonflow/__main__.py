from betonflow.app.cli import main

main()
